import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { request as httpsRequest } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { createApiToken, hashPassword, startConsole } from 'nestjs-elasticjob/console';
import { ROUTES } from '../../libs/console/src/api/routes.js';
import { run } from '../support/servers/programs.js';
import { buildPage, send, silent, startInstance } from './support.js';

const PASSWORD = 'correct horse';
const [viewer, operator] = [createApiToken(), createApiToken()];
const bearer = ({ token }) => ({ authorization: `Bearer ${token}` });
const consoles = [];
let instance, users, url;

async function start(options = {}) {
  const running = await startConsole({ operations: instance.service, port: 0, logger: silent, ...options });
  consoles.push(running);
  return running;
}

const logIn = (name, password, base = url) => send(`${base}api/login`, { method: 'POST', body: { name, password } });
const call = ({ method, path }, headers = {}) =>
  send(url + path.slice(1).replace(':job', 'billing').replace(':id', 'x'), { method, headers });

beforeAll(async () => {
  await buildPage();
  instance = await startInstance({ regCenter: { embedded: true }, schedule: false });
  const passwordHash = await hashPassword(PASSWORD);
  users = ['ops', 'guessed', '运维.一'].map((name) => ({ name, passwordHash, role: 'operator' }));
  const tokens = [
    { name: 'dashboard', tokenHash: viewer.tokenHash, role: 'viewer' },
    { name: 'deploy', tokenHash: operator.tokenHash, role: 'operator' },
  ];
  ({ url } = await start({ users, tokens, allowedHosts: ['jobs.example.com'] }));
});

afterAll(async () => {
  await Promise.all(consoles.map((running) => running.close()));
  await instance?.close();
});

describe('every route', () => {
  const guarded = ROUTES.filter(({ role }) => role !== 'anyone');

  it('shows and does nothing for someone who has only found the port', async () => {
    const open = ROUTES.filter(({ role }) => role === 'anyone').map(({ method, path }) => `${method} ${path}`);
    expect(open).toEqual(['GET /api/session', 'POST /api/login', 'GET /api/login']);
    expect((await send(`${url}api/session`)).body).toEqual({ passwords: true, canLogOut: false });

    const cookie = `elasticjob-${new URL(url).port}=made-up.ops`;
    for (const headers of [{}, bearer({ token: 'wrong' }), bearer({ token: operator.tokenHash }), { cookie }]) {
      for (const route of guarded) {
        const { status, body } = await call(route, headers);
        expect([route.path, status, body.code]).toEqual([route.path, 401, 'UNAUTHENTICATED']);
      }
    }
  });

  it('lets a viewer read, and change nothing', async () => {
    const operations = [];
    const subscription = instance.service.events$.subscribe(
      (event) => event.type === 'operation' && operations.push(event),
    );
    for (const route of guarded.filter(({ path }) => path !== '/api/logout')) {
      const { status, body } = await call(route, bearer(viewer));
      expect([route.path, status]).toEqual([route.path, route.method === 'GET' ? (body.code ? 404 : 200) : 403]);
      expect(JSON.stringify(body)).not.toContain('not-for-the-console');
    }
    subscription.unsubscribe();
    expect(operations).toEqual([]);
  });

  it("refuses another site's page, even with a valid session", async () => {
    const { cookie } = await logIn('ops', PASSWORD);
    for (const from of [{ origin: 'http://other.example' }, { origin: 'null' }, { 'sec-fetch-site': 'same-site' }]) {
      for (const route of ROUTES) expect((await call(route, { cookie, ...from })).body.code).toBe('CROSS_SITE');
    }
    for (const from of [{ origin: new URL(url).origin }, { origin: 'https://jobs.example.com' }]) {
      expect((await call({ method: 'POST', path: '/api/jobs/:job/resume' }, { cookie, ...from })).status).toBe(200);
    }
  });

  it('answers only to known host names', async () => {
    for (const route of [...ROUTES, { method: 'GET', path: '/' }]) {
      expect((await call(route, { ...bearer(operator), host: 'rebound.example' })).body.code).toBe('HOST_NOT_ALLOWED');
    }
    for (const host of ['localhost:1', '[::1]:1', 'JOBS.example.com']) {
      expect((await send(url, { headers: { host } })).status).toBe(200);
    }
  });
});

describe('logging in', () => {
  it('gives a cookie that scripts cannot read, good on every replica until logout', async () => {
    const { cookie, headers } = await logIn('运维.一', PASSWORD);
    expect(headers['set-cookie'][0]).toMatch(/; HttpOnly; SameSite=Strict$/);
    const userAt = async (base) => {
      const renamed = cookie.replace(/^[^=]+/, `elasticjob-${new URL(base).port}`);
      return (await send(`${base}api/session`, { headers: { cookie: renamed } })).body.user;
    };
    expect(await userAt((await start({ users })).url)).toEqual({ name: '运维.一', role: 'operator' });

    const withNewPassword = [{ ...users[2], passwordHash: await hashPassword('another password') }];
    expect(await userAt((await start({ users: withNewPassword })).url)).toBeUndefined();

    await send(`${url}api/logout`, { method: 'POST', headers: { cookie } });
    expect(await userAt(url)).toBeUndefined();
  });

  it('stops taking guesses, also parallel ones, and leaves other users alone', async () => {
    const guesses = await Promise.all(Array.from({ length: 8 }, (_, n) => logIn('guessed', `guess ${n}`)));
    expect(guesses.map(({ status }) => status).sort()).toEqual([401, 401, 401, 401, 401, 429, 429, 429]);
    const right = await logIn('guessed', PASSWORD);
    expect([right.status, Number(right.headers['retry-after']) > 0]).toEqual([429, true]);
    expect((await logIn('ops', PASSWORD)).status).toBe(200);
    expect((await logIn('nobody', PASSWORD)).body).toEqual(guesses.find(({ status }) => status === 401).body);
  });

  it('has a random link on loopback when there are no users, and only then', async () => {
    const [first, second] = [await start(), await start()];
    expect(consoles[0].loginUrl).toBeUndefined();
    expect(first.loginUrl).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/api\/login\?token=ej_[\w-]{43}$/);
    expect((await send(first.loginUrl.replace(first.url, second.url))).status).toBe(401);
    expect((await send(`${url}api/login?token=${operator.token}`)).status).toBe(401);

    const { status, headers, cookie } = await send(first.loginUrl);
    expect([status, headers.location]).toEqual([302, '../']);
    expect((await send(`${first.url}api/jobs`, { headers: { cookie } })).status).toBe(200);
  });
});

describe('requests', () => {
  const trigger = (body, headers = {}) =>
    send(`${url}api/jobs/billing/trigger`, { method: 'POST', body, headers: { ...bearer(operator), ...headers } });

  it('are refused when too large, not JSON, or malformed', async () => {
    const large = { parameter: 'x'.repeat(270_000) };
    expect((await trigger(large)).status).toBe(413);
    expect((await trigger(large, { 'transfer-encoding': 'chunked' })).status).toBe(413);
    expect((await trigger('{}', { 'content-type': 'text/plain' })).status).toBe(415);
    expect((await trigger('{')).body.message).toBe('The body is not valid JSON.');
    expect((await trigger({ item: [1] })).body.message).toContain('"item"');
    expect(await instance.service.queued('billing')).toEqual([]);
  });

  it('get the page under a policy that admits nothing from elsewhere, and no other file', async () => {
    const { headers, body } = await send(url);
    expect(headers['content-security-policy']).toMatch(
      /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
    );
    const links = [...body.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, link]) => link);
    expect(links).toHaveLength(3);
    for (const link of links) {
      expect(link).toMatch(/^\.\/assets\//);
      expect((await send(new URL(link, url))).status).toBe(200);
    }
    expect((await send(`${url}assets/..%2f..%2f..%2fpackage.json`)).status).toBe(404);
  });
});

describe('starting', () => {
  it('serves TLS, with a cookie for TLS only', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'console-tls-'));
    const command = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test';
    await run('openssl', [...command.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1'], { cwd: folder });
    const tls = { cert: readFileSync(join(folder, 'cert')), key: readFileSync(join(folder, 'key')) };
    rmSync(folder, { recursive: true });
    const { headers } = await send((await start({ tls })).loginUrl, { request: httpsRequest, ca: tls.cert });
    expect(headers['set-cookie'][0]).toContain('; Secure');
  });

  it('is refused beyond loopback without users, with a plain password, and on a taken port', async () => {
    // The unusable certificate keeps it from listening even if the check should fail.
    await expect(start({ host: '0.0.0.0', tls: { cert: 'none', key: 'none' } })).rejects.toThrow(
      'to listen beyond loopback, configure users',
    );
    const plain = await start({ users: [{ ...users[0], passwordHash: PASSWORD }] }).catch((error) => error.message);
    expect(plain).toContain('elasticjob hash-password');
    expect(plain).not.toContain(PASSWORD);
    await expect(start({ port: Number(new URL(url).port) })).rejects.toThrow(/cannot listen on 127.0.0.1:\d+/);
  });
});
