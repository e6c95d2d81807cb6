import { createHmac } from 'node:crypto';
import { EventEmitter, on, once } from 'node:events';
import { createServer } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { afterEach, expect, jest, test } from '@jest/globals';
import { SMTPServer } from 'smtp-server';
import { startAlerts } from '../../libs/elasticjob/src/alerts/start-alerts.js';
import { alertOptionsSchema } from '../../libs/elasticjob/src/config/alert-options.js';
import { VirtualClock } from '../../libs/testing/src/virtual-clock.js';
import { FakeInstance } from '../support/observed.js';

const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

function inbox() {
  const emitter = new EventEmitter();
  const messages = on(emitter, 'message');
  return { put: (message) => emitter.emit('message', message), next: async () => (await messages.next()).value[0] };
}

async function httpServer(answer = (response) => response.end('{"errcode":0}')) {
  const { put, next } = inbox();
  const server = createServer(async (request, response) => {
    put({
      url: new URL(request.url, 'http://127.0.0.1'),
      headers: request.headers,
      body: await json(request),
      response,
    });
    answer(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUps.push(() => server.close().closeAllConnections());
  return { next, url: `http://127.0.0.1:${server.address().port}/send?access_token=hunter2` };
}

async function smtpServer(options) {
  const { put, next } = inbox();
  // It warns that its built-in certificate is public.
  const warning = jest.spyOn(console, 'error').mockImplementation(() => undefined);
  const server = new SMTPServer({
    ...options,
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth: ({ username, password }, _, done) =>
      password === 'hunter2' ? done(null, { user: username }) : done(new Error('No')),
    async onData(stream, { envelope, secure }, done) {
      const message = { raw: await text(stream), recipients: envelope.rcptTo.map(({ address }) => address), secure };
      done();
      put(message);
    },
  });
  warning.mockRestore();
  server.on('error', () => undefined);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUps.push(() => new Promise((resolve) => server.close(resolve)));
  return { next, port: server.server.address().port };
}

async function start(options = {}) {
  const clock = new VirtualClock(Date.UTC(2030, 0, 1));
  const instance = new FakeInstance(clock);
  const alerts = await startAlerts(alertOptionsSchema.parse(options), instance);
  cleanUps.push(() => Promise.all([alerts.close(), clock.advance(5_000)]));
  const complaints = inbox();
  instance.logger.warn = complaints.put;
  async function fail(message = 'No stock', jobName = 'sync') {
    instance.run({ jobName, status: 'failed', error: { message } });
    await clock.advance(0);
  }
  return { clock, instance, alerts, fail, nextWarning: complaints.next };
}

const mailProps = (port) => ({
  ...{ 'email.host': '127.0.0.1', 'email.port': `${port}`, 'email.username': 'app', 'email.password': 'hunter2' },
  ...{ 'email.from': 'app@example.com', 'email.to': 'a@example.com, b@example.com', 'email.bcc': 'c@example.com' },
  'email.debug': 'false',
});

test.each([true, false])("e-mail goes out with Java's props, useSsl %s, and users' text stays text", async (useSsl) => {
  const server = await smtpServer({ secure: useSsl });
  const { alerts, fail } = await start();
  const jobName = 'sync\r\nBcc: intruder@example.com';
  await alerts.setErrorHandler(jobName, 'EMAIL', {
    ...mailProps(server.port),
    'email.useSsl': `${useSsl}`,
    'email.ssl.trust': '*',
  });
  await fail('<b>bold</b>', jobName);
  const { raw, recipients, secure } = await server.next();
  const [headers] = raw.split('\r\n\r\n');
  expect([recipients, secure]).toEqual([['a@example.com', 'b@example.com', 'c@example.com'], true]);
  expect(headers).toMatch(/^Content-Type: text\/plain/m);
  expect(headers).toMatch(/^Subject: .*sync__Bcc/m);
  expect(headers).not.toMatch(/^Bcc/m);
  expect(raw.replaceAll('=\r\n', '')).toContain('<b>bold</b>');
});

test('a mail server whose certificate is not trusted gets nothing', async () => {
  const server = await smtpServer({ secure: true });
  const { alerts, fail, nextWarning } = await start();
  await alerts.setErrorHandler('sync', 'EMAIL', mailProps(server.port));
  await fail();
  expect(await nextWarning()).toMatch(/e-mail through 127.0.0.1: .*certificate/);
});

test('DingTalk gets its keyword and a valid signature, and only for the job that asked', async () => {
  const server = await httpServer();
  const { alerts, fail, clock } = await start();
  const props = { 'dingtalk.webhook': server.url, 'dingtalk.keyword': '告警', 'dingtalk.secret': 'SEC1' };
  await alerts.setErrorHandler('sync', 'DINGTALK', { ...props, 'dingtalk.readTimeoutMilliseconds': '30000' });
  await fail('Elsewhere', 'other');
  await fail();
  const { url, body } = await server.next();
  const sign = createHmac('sha256', 'SEC1').update(`${clock.now()}\nSEC1`).digest('base64');
  expect(Object.fromEntries(url.searchParams)).toEqual({ access_token: 'hunter2', timestamp: `${clock.now()}`, sign });
  expect(body).toEqual({
    msgtype: 'text',
    text: { content: expect.stringMatching(/^告警\[shop\] Job "sync".*No stock$/s) },
  });
});

test('WeCom gets at most 2,048 bytes of whole characters, with no mention or link', async () => {
  const server = await httpServer();
  const { fail } = await start({ wechat: { webhook: server.url } });
  await fail(`<@all> <a href="x">x</a> ${'😀'.repeat(1_000)}`);
  const { content } = (await server.next()).body.text;
  expect(Buffer.byteLength(content)).toBeGreaterThan(2_044);
  expect(Buffer.byteLength(content)).toBeLessThanOrEqual(2_048);
  expect(content).toMatch(/‹@all> ‹a href.*😀$/u);
});

test('the webhook gets the alert as JSON, with its headers', async () => {
  const server = await httpServer();
  const { fail } = await start({ webhook: { url: server.url, headers: { Authorization: 'Bearer 1' } } });
  await fail();
  expect(await server.next()).toMatchObject({
    headers: { authorization: 'Bearer 1', 'content-type': 'application/json' },
    body: {
      state: 'firing',
      kind: 'failed',
      namespace: 'shop',
      jobName: 'sync',
      shardingItems: [0],
      text: expect.stringContaining('No stock'),
    },
  });
});

test('a thousand jobs that fail together reach people as a few messages', async () => {
  const server = await httpServer();
  const { instance, clock } = await start({ dingtalk: { webhook: server.url } });
  for (let job = 0; job < 1_000; job++) instance.run({ jobName: `tenant-${job}`, status: 'failed' });
  await clock.advance(0);
  expect((await server.next()).body.text.content).toContain('"tenant-0"');
  expect((await server.next()).body.text.content).toMatch(/^\[shop\] 999 alerts\n.*\nand 969 more$/s);
});

test.each([
  [
    'refuses the message',
    (response) => response.end('{"errcode":310000,"errmsg":"sign not match"}'),
    /310000: sign not match/,
  ],
  ['redirects', (response) => response.writeHead(307, { location: '/elsewhere' }).end(), /status 307/],
  ['hangs up', (response) => response.destroy(), /UND_ERR_SOCKET/],
])('a robot that %s is tried again, and its URL stays out of the log', async (_, answer, cause) => {
  const server = await httpServer(answer);
  const { fail, clock, nextWarning } = await start({ dingtalk: { webhook: server.url } });
  await fail();
  const warning = await nextWarning();
  expect(warning).toMatch(cause);
  expect(warning).not.toContain('hunter2');
  await clock.advance(5_000);
  expect((await server.next()).body).toEqual((await server.next()).body);
});

test('shutdown ends deliveries that hang', async () => {
  const web = await httpServer(() => undefined);
  const greeting = inbox();
  const mail = await smtpServer({ onConnect: () => greeting.put('asked'), onClose: () => greeting.put('closed') });
  const { fail, alerts, clock } = await start({
    webhook: { url: web.url, readTimeoutMilliseconds: 600_000 },
    email: { host: '127.0.0.1', port: mail.port, useSsl: false, from: 'app@example.com', to: ['a@example.com'] },
  });
  await fail();
  const hungUp = once((await web.next()).response, 'close');
  await greeting.next();
  await Promise.all([alerts.close(), clock.advance(4_000)]);
  await hungUp;
  expect(await greeting.next()).toBe('closed');
});
