import { readFileSync, statSync, readdirSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { join } from 'node:path';
import { NestFactory } from '@nestjs/core';
import { ElasticJobService } from 'nestjs-elasticjob';
import { packageFile } from '../../libs/elasticjob/src/support/package-file.js';
import { run } from '../support/servers/programs.js';
import { application } from './fixtures/application.js';

export const silent = { debug() {}, log() {}, warn() {}, error() {} };

/** The fixture's jobs, in this process. */
export async function startInstance(options) {
  const app = await NestFactory.createApplicationContext(application(options), { logger: false, abortOnError: false });
  const service = app.get(ElasticJobService);
  await service.ready();
  return { service, close: () => app.close() };
}

/** Builds the page if its sources are newer. The lock keeps two test files from doing so at once. */
export async function buildPage() {
  const root = packageFile('..');
  const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const sources = join(root, 'libs/console');
  const newest = Math.max(...readdirSync(sources, { recursive: true }).map((file) => changedAt(join(sources, file))));
  const build = `[ "$(stat -c %Y dist/web/index.html)" -gt ${Math.floor(newest / 1000)} ] || npm run -s build:web`;
  await run('flock', ['dist', 'sh', '-c', build], { cwd: root, env: { ...process.env, NODE_ENV: 'production' } });
}

/** Unlike `fetch`, this sends whatever `Host` and `Sec-Fetch-*` headers it is given. */
export function send(url, { method = 'GET', headers = {}, body = undefined, request = httpRequest, ...options } = {}) {
  const text = typeof body === 'object' ? JSON.stringify(body) : body;
  const all = text === undefined ? headers : { 'content-type': 'application/json', ...headers };
  return new Promise((resolve, reject) => {
    request(url, { method, headers: all, agent: false, ...options }, async (response) => {
      const answer = Buffer.concat(await response.toArray()).toString();
      resolve({
        status: response.statusCode,
        headers: response.headers,
        cookie: response.headers['set-cookie']?.[0].split(';')[0],
        body: response.headers['content-type']?.includes('json') ? JSON.parse(answer) : answer,
      });
    })
      .on('error', reject)
      .end(text);
  });
}

/** Writes the nodes that a running Java instance has, with a config that Java ElasticJob wrote. */
export async function addJavaJob(registry) {
  const session = await registry.connect(() => {});
  const config = readFileSync(packageFile('../test/vectors/java-config-node.yaml'), 'utf8');
  const id = '10.0.0.7@-@4242';
  const nodes = {
    '': 'com.example.GoldenJob',
    '/config': config.replace('props:\n', "props:\n  email.password: 'not-for-the-console'\n"),
    '/servers': '',
    '/servers/10.0.0.7': 'ENABLED',
    '/sharding': '',
    ...Object.fromEntries(
      [0, 1, 2].flatMap((item) => [
        [`/sharding/${item}`, ''],
        [`/sharding/${item}/instance`, id],
      ]),
    ),
    '/instances': '',
  };
  for (const [path, data] of Object.entries(nodes)) await session.create(`/goldenJob${path}`, data, 'persistent');
  await session.create(`/goldenJob/instances/${id}`, `jobInstanceId: ${id}\nserverIp: 10.0.0.7\n`, 'ephemeral');
  return session;
}
