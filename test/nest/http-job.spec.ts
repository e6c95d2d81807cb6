import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterEach, expect, test } from '@jest/globals';
import { HttpJobType } from '../../libs/elasticjob/src/execution/types/http-job-type.js';
import { createShardingContext } from '../../libs/testing/src/sharding-context.js';
import { VirtualClock } from '../../libs/testing/src/virtual-clock.js';

let server;
afterEach(() => {
  server?.closeAllConnections?.();
  server?.close();
});

async function serve(created) {
  server = created;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${server.address().port}`;
}

function handler(props, clock = new VirtualClock()) {
  return new HttpJobType(clock).createHandler({ name: 'call', props: { 'http.method': 'post', ...props } });
}

test('sends the method, body, headers and a context that survives non-ASCII text', async () => {
  let seen;
  const host = await serve(
    createServer(async (request, response) => {
      seen = { method: request.method, url: request.url, headers: request.headers, body: await text(request) };
      response.end('done');
    }),
  );
  const context = createShardingContext({ jobParameter: '北京 😀\r\nx-evil: 1', props: { 'http.method': 'DELETE' } });
  await handler({
    'http.uri': `http://${host}/run?a=1`,
    'http.data': '{"城":1}',
    'http.content.type': 'application/json',
    'http.headers.Authorization': 'Bearer t',
  })(context);
  expect(seen).toMatchObject({ method: 'POST', url: '/run?a=1', body: '{"城":1}' });
  expect(seen.headers).toMatchObject({
    authorization: 'Bearer t',
    'content-type': 'application/json',
    'x-job-attempt': '1',
  });
  expect(JSON.parse(seen.headers.shardingcontext).jobParameter).toBe(context.jobParameter);
  expect(context.logs[0].message).toBe('HTTP 200 done');
});

test.each([400, 503, 302])('status %d fails, keeps the start of the body, and hides the query', async (status) => {
  const host = await serve(
    createServer((_request, response) => response.writeHead(status, { location: '/x' }).end('e'.repeat(5e6))),
  );
  const context = createShardingContext();
  const error = await handler({ 'http.uri': `http://${host}/?key=hunter2` })(context).catch((thrown) => thrown);
  expect(error.message).toContain(`status ${status}`);
  expect(error.stack).not.toContain('hunter2');
  expect(context.logs[0].message).toHaveLength('HTTP 400 '.length + 4000);
});

test('a silent server ends in the read timeout', async () => {
  const clock = new VirtualClock();
  const host = await serve(createServer(() => void clock.advance(700)));
  const run = handler({ 'http.uri': `http://${host}`, 'http.read.timeout.milliseconds': '700' }, clock);
  await expect(run(createShardingContext())).rejects.toThrow('no data within 700 ms');
});

test('a handshake that never completes ends in the connect timeout', async () => {
  const clock = new VirtualClock();
  const host = await serve(createTcpServer((socket) => void (socket.resume(), clock.advance(3000))));
  const run = handler({ 'http.uri': `https://${host}` }, clock);
  await expect(run(createShardingContext())).rejects.toThrow('no connection within 3000 ms');
});

test('an abort ends the request with its reason and leaves no timer', async () => {
  const clock = new VirtualClock();
  const context = createShardingContext();
  const host = await serve(createServer(() => context.abort('timeout')));
  await expect(handler({ 'http.uri': `http://${host}` }, clock)(context)).rejects.toMatchObject({ kind: 'timeout' });
  expect(clock.pendingTimers).toBe(0);
});

test('a response that is cut off fails', async () => {
  const host = await serve(createServer((_request, response) => response.write('half', () => response.destroy())));
  await expect(handler({ 'http.uri': `http://${host}` })(createShardingContext())).rejects.toThrow('failed');
});

test.each([
  [{ 'http.uri': 'ftp://127.0.0.1' }, '"http.uri"'],
  [{ 'http.method': 'FETCH' }, '"http.method" is "FETCH"'],
  [{ 'http.read.timeout.milliseconds': '5s' }, '"http.read.timeout.milliseconds" is "5s"'],
  [{ 'http.headers.x-a': 'a\nb' }, 'x-a'],
])('%j is refused before any run', (props, message) => {
  expect(() => handler({ 'http.uri': 'http://127.0.0.1', ...props })).toThrow(message);
});
