import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { ZookeeperRegistry } from '../../libs/elasticjob/src/registry/zookeeper/zookeeper-registry.js';
import { packageFile } from '../../libs/elasticjob/src/support/package-file.js';
import { LEDGER_ERROR } from '../console/fixtures/application.js';
import { addJavaJob, send, silent, startInstance } from '../console/support.js';
import { eventually } from '../nest/processes.js';
import { freePort, startZooKeeper } from '../support/servers.js';
import { startTcpProxy } from '../support/tcp-proxy.js';

const MAIN = packageFile('esm/apps/cli/src/main.js');
const folder = mkdtempSync(join(tmpdir(), 'elasticjob-cli-'));
const config = join(folder, 'application.yml');
const environment = { TZ: 'UTC', USER: 'night-shift', ELASTICJOB_CONFIG: config };
let zookeeper, instance;

function cli(command, { env = {}, input = '' } = {}) {
  const words = Array.isArray(command) ? command : command.split(' ');
  let child;
  const ended = new Promise((resolve) => {
    child = execFile(process.execPath, [MAIN, ...words], { env: { ...environment, ...env } }, (error, out, err) =>
      resolve({ code: error?.code ?? 0, out, err }),
    );
  });
  child.stdin.end(input);
  return Object.assign(ended, { child });
}

const json = async (command) => JSON.parse((await cli(`${command} --json`)).out);

beforeAll(async () => {
  zookeeper = await startZooKeeper();
  const url = `sqlite:${join(folder, 'history.sqlite')}`;
  const regCenter = { serverLists: zookeeper.address, namespace: 'shop' };
  writeFileSync(
    config,
    `elasticjob:\n  reg-center: { server-lists: '${zookeeper.address}', namespace: shop }\n  tracing: { url: '${url}' }\n`,
  );
  instance = await startInstance({
    regCenter,
    tracing: { url },
    schedule: false,
    jobs: { heartbeat: { cron: '0 0 9 * * ? 2001-2002,2099', timeZone: 'UTC' } },
  });
}, 180_000);

afterAll(async () => {
  await instance?.close();
  await zookeeper?.stop();
  rmSync(folder, { recursive: true });
});

describe('with no server', () => {
  it("prints a cron's next fire times in the zone asked for", async () => {
    const command = [
      'next',
      '0 30 9 ? * 2',
      '--time-zone',
      'Asia/Shanghai',
      '--from',
      '2027-01-01T00:00Z',
      '--count',
      '2',
    ];
    expect(await cli(command)).toEqual({
      code: 0,
      out: '2027-01-04 09:30:00 GMT+8\n2027-01-11 09:30:00 GMT+8\n',
      err: 'At 09:30, only on Monday (Asia/Shanghai)\n',
    });
  });

  it.each([
    [['next', '0 61 * * * ?'], 'cron cannot be "0 61 * * * ?"'],
    ['trigger billing --items 2-x', 'such as 0,2-5'],
    ['trigger billing --scheduled-time 2027-01-01T03:00', 'with its offset'],
    ['trigger billing --scheduled-time 2027-02-30T03:00Z', 'with its offset'],
    ['triger billing', 'Did you mean trigger?'],
    ['hash-password', '8 to 1024 characters'],
  ])('refuses %s with exit code 2', async (command, cause) => {
    expect(await cli(command)).toEqual({ code: 2, out: '', err: expect.stringContaining(cause) });
  });

  it('exits with 4 and names the address', async () => {
    const address = `127.0.0.1:${await freePort()}`;
    const env = { ELASTICJOB_REG_CENTER_CONNECTION_TIMEOUT_MILLISECONDS: '500' };
    const { code, out, err } = await cli(`jobs --json --server-lists ${address}`, { env });
    expect([code, JSON.parse(out).error.code, err]).toEqual([
      4,
      'REGISTRY_UNAVAILABLE',
      expect.stringContaining(address),
    ]);
  });
});

describe('on a cluster', () => {
  it('lists the jobs by flags alone, and exits with 3 for an unknown one', async () => {
    const { out } = await cli(`jobs bill --server-lists ${zookeeper.address} --namespace shop`, {
      env: { ELASTICJOB_CONFIG: undefined },
    });
    expect(out.split('\n')).toEqual([
      'JOB      STATUS  RUNTIME  SCHEDULE          SHARDS  INSTANCES  NEXT',
      'billing  ok      node     0 0 3 1 1 ? 2099  4       1          2099-01-01 03:00:00 GMT+8',
      '',
    ]);
    expect(await cli('status biling')).toMatchObject({ code: 3, err: expect.stringContaining('biling') });
  });

  it('waits for a trigger, exits with 1 for a failed shard, and keeps its error as text', async () => {
    const failed = await cli('trigger billing --wait --parameter locked');
    expect(failed.code).toBe(1);
    expect(failed.out).toContain('is locked \\u001b[2J 账本已锁定');
    expect(failed.out).not.toContain('\u001b');

    const [status, overall] = await Promise.all([cli('status billing'), cli('status --check')]);
    const column = (name) =>
      status.out
        .split('\n')
        .find((line) => line.includes(name))
        .search(/\S+@-@/);
    expect(column('华东')).toBe(column('north') - 2);
    expect([status.code, overall.code]).toEqual([0, 1]);
    expect(overall.out).toMatch(/billing +failing/);

    await eventually(async () => (await instance.service.history('billing', { status: 'failed' })).rows.length);
    expect((await json('history billing --status failed --verbose')).rows).toMatchObject([
      { shardingItem: 2, error: { message: LEDGER_ERROR }, log: expect.stringContaining('ledger of south') },
    ]);
    expect(await json('trigger billing --wait --items 2 --scheduled-time 2026-03-01T03:00+08:00')).toMatchObject({
      outcomes: [{ shardingItem: 2, status: 'succeeded', scheduledTime: Date.UTC(2026, 1, 28, 19) }],
    });
  });

  it('shows progress, gives up at its timeout or when ZooKeeper stays away, and cancels', async () => {
    const link = await startTcpProxy(zookeeper.port);
    const waiting = cli(`trigger reindex --wait --idempotency-key once --server-lists ${link.address}`);
    let progress = '';
    waiting.child.stderr.on('data', (chunk) => (progress += chunk));
    await eventually(() => progress.includes('0 of 1 shards done, 1 running, shard 0 at 40/100'));
    link.cut();
    const ended = await Promise.all([waiting, cli('trigger reindex --timeout 1 --idempotency-key once')]);
    await link.stop();
    expect(ended.map(({ code }) => code)).toEqual([4, 6]);
    expect(await json('cancel reindex')).toEqual({ cancelled: 1 });
  });

  it('back-fills a range, after a dry run', async () => {
    const command = 'backfill heartbeat --from 2001-03-01T00:00Z --to 2001-03-03T00:00Z --items 0';
    expect((await cli(`${command} --dry-run`)).out).toBe(
      '2001-03-01 09:00:00 UTC\n2001-03-02 09:00:00 UTC\nWould queue 2 firing(s) of heartbeat.\n',
    );
    expect((await json(`${command} --wait`)).outcomes).toMatchObject(
      [1, 2].map((day) => ({ status: 'succeeded', scheduledTime: Date.UTC(2001, 2, day, 9) })),
    );
  });

  it("pauses and resumes under the user's name", async () => {
    const paused = async () => (await instance.service.get('heartbeat')).shards.map((shard) => shard.paused);
    expect((await cli('pause heartbeat --items 1-2')).out).toBe('Paused shards 1-2 of heartbeat.\n');
    expect(await paused()).toEqual([false, true, true]);
    await cli('resume heartbeat --items 1');
    expect(await paused()).toEqual([false, false, true]);
    const { rows } = await instance.service.historyReader.events({ type: 'operation', limit: 1 });
    expect(rows).toMatchObject([{ actor: expect.stringMatching(/^night-shift@/), jobName: 'heartbeat' }]);
  });

  it("dumps a job without its secrets, and prints a job's next fire times", async () => {
    const [dump, next] = await Promise.all([cli('dump billing'), json('next billing')]);
    expect(dump.out).toMatch(/^\/billing\/plan \| .*0 0 3 1 1 \? 2099/m);
    expect(dump.out).not.toContain('not-for-the-console');
    expect(next).toEqual(['2098-12-31T19:00:00.000Z']);
  });

  it("marks Java's job, and refuses to wait for it before triggering anything", async () => {
    const timeouts = { sessionTimeoutMilliseconds: 30_000, connectionTimeoutMilliseconds: 30_000 };
    const java = await addJavaJob(
      new ZookeeperRegistry({ serverLists: zookeeper.address, namespace: 'java', ...timeouts }, silent),
    );
    try {
      const [listed, waited] = await Promise.all([cli('jobs -n java'), cli('trigger goldenJob --wait -n java')]);
      expect(listed.out).toMatch(/^goldenJob +ok +java /m);
      expect([waited.code, await java.children('/goldenJob/trigger')]).toEqual([5, undefined]);
    } finally {
      await java.close();
    }
  });

  it('serves several namespaces and metrics to the credentials that it made, until SIGTERM', async () => {
    const [hashed, { token, tokenHash }] = await Promise.all([
      cli('hash-password', { input: 'correct horse\n' }),
      json('create-token'),
    ]);
    const file = join(folder, 'console.yml');
    writeFileSync(
      file,
      `users: [{ name: ops, role: operator, password-hash: '\${HASH}' }]\ntokens: [{ name: scraper, role: viewer, tokenHash: '${tokenHash}' }]`,
    );
    const command = [
      MAIN,
      'console',
      '--port',
      '0',
      '--namespace',
      'shop,other',
      '--console-config',
      file,
      '--metrics',
    ];
    const child = spawn(process.execPath, command, { env: { ...environment, HASH: hashed.out.trim() } });
    try {
      const [url] = /http\S+/.exec(String(await once(child.stdout, 'data')));
      const { cookie } = await send(`${url}api/login`, {
        method: 'POST',
        body: { name: 'ops', password: 'correct horse' },
      });
      expect((await send(`${url}api/clusters`, { headers: { cookie } })).body).toMatchObject([
        { name: 'shop' },
        { name: 'other' },
      ]);
      const headers = { authorization: `Bearer ${token}` };
      await eventually(async () =>
        /^elasticjob_jobs\{.*\} [1-9]/m.test((await send(`${url}metrics`, { headers })).body),
      );
    } finally {
      child.kill('SIGTERM');
    }
    expect(await once(child, 'exit')).toEqual([0, null]);
  });
});
