import { fork } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { hashPassword } from 'nestjs-elasticjob/console';
import { packageFile } from '../../libs/elasticjob/src/support/package-file.js';
import { buildPage, send } from './support.js';

const login = { name: 'ops', password: 'correct horse' };
let host, users;

beforeAll(async () => {
  host = fork(packageFile('esm/test/console/fixtures/mounted.js'), {
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  await buildPage();
  users = [{ name: login.name, passwordHash: await hashPassword(login.password), role: 'operator' }];
});

afterAll(async () => {
  host.disconnect();
  await once(host, 'exit');
});

describe.each(['Express', 'Fastify'])('mounted under %s', (platform) => {
  async function serve(mount, options = {}) {
    host.send({ platform, mount, users, ...options });
    return (await once(host, 'message'))[0];
  }

  it('refuses to start without users or a guard', async () => {
    expect((await serve('open')).message).toMatch(/Give it "users" .* or .* "guard"/);
  });

  it('serves page and API under a global prefix, with one login for all replicas', async () => {
    const replicas = [await serve('users', { prefix: 'api/v2' }), await serve('users', { prefix: 'api/v2' })];
    const [first, second] = replicas.map(({ url }) => `${url}/api/v2/ops/jobs/`);

    expect((await send(first.slice(0, -1))).headers.location).toBe('./jobs/');
    const page = await send(first);
    expect(page.headers['content-security-policy']).toContain("default-src 'none'");
    const script = await send(new URL(/src="([^"]+)"/.exec(page.body)[1], first));
    expect([script.status, script.headers['content-type']]).toEqual([200, 'text/javascript; charset=utf-8']);
    expect((await send(`${first}api/jobs`)).status).toBe(401);

    const { cookie } = await send(`${first}api/login`, { method: 'POST', body: login });
    const name = `${'长'.repeat(60)} 5%?`;
    const headers = { cookie };
    await send(`${second}api/jobs`, { method: 'POST', headers, body: { name, handler: 'report' } });
    const job = `${second}api/jobs/${encodeURIComponent(name)}`;
    expect((await send(`${job}/pause`, { method: 'POST', headers })).status).toBe(200);
    expect((await send(job, { headers })).body).toMatchObject({ name, paused: true });
    expect((await send(`${second}api/jobs?search=bill&limit=1`, { headers })).body.total).toBe(1);
    expect((await send(job, { method: 'DELETE', headers })).status).toBe(200);
  });

  it("leaves the door to the application's guard, and records its user", async () => {
    const { url } = await serve('guard', { bodyParser: false });
    for (const path of ['', '/', '/api/jobs']) expect((await send(`${url}/elasticjob${path}`)).status).toBe(403);
    const pause = (headers, body) =>
      send(`${url}/elasticjob/api/jobs/billing/pause`, { method: 'POST', headers, body });
    const staff = { 'x-staff': 'night-shift' };
    expect((await pause({ ...staff, origin: 'http://other.example' }, {})).body.code).toBe('CROSS_SITE');
    expect((await pause(staff, { items: [9] })).status).toBe(400);
    expect((await pause(staff, { items: Array(140_000).fill(1) })).status).toBe(413);
    expect((await pause(staff, { items: [1] })).status).toBe(200);
    const reindex = `${url}/elasticjob/api/jobs/reindex`;
    await send(`${reindex}/trigger`, { method: 'POST', headers: staff });
    expect((await send(`${reindex}/requests`, { headers: staff })).body).toMatchObject([{ actor: 'night-shift' }]);
  });

  it('takes roles from identify', async () => {
    const { url } = await serve('viewers');
    const headers = { 'x-staff': 'auditor' };
    expect((await send(`${url}/elasticjob/api/jobs`, { headers })).body.total).toBe(4);
    expect((await send(`${url}/elasticjob/api/jobs/billing/pause`, { method: 'POST', headers })).status).toBe(403);
  });
});
