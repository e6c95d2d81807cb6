import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { EmbeddedStore } from 'nestjs-elasticjob';
import { createApiToken, startConsole } from 'nestjs-elasticjob/console';
import { ROUTES } from '../../libs/console/src/api/routes.js';
import { EmbeddedRegistry } from '../../libs/elasticjob/src/registry/embedded/embedded-registry.js';
import { systemClock } from '../../libs/elasticjob/src/support/clock.js';
import { eventually } from '../nest/processes.js';
import { LEDGER_ERROR } from './fixtures/application.js';
import { addJavaJob, send, silent, startInstance } from './support.js';

const { token, tokenHash } = createApiToken();
const tokens = [{ name: 'deploy', tokenHash, role: 'operator' }];
const store = new EmbeddedStore(systemClock);
const folder = mkdtempSync(join(tmpdir(), 'console-api-'));
let main, other, java, running;

/** Also holds every answer to the schema that the OpenAPI description gives for it. */
async function api(line, body = undefined, base = running.url) {
  const [method, path] = line.split(' ');
  const answer = await send(`${base}${path.slice(1)}`, { method, body, headers: { authorization: `Bearer ${token}` } });
  const matches = (route) => new RegExp(`^${route.path.replace(/:\w+/g, '[^/]+')}(\\?|$)`).test(path);
  const schema = ROUTES.find((route) => route.method === method && matches(route)).response;
  if (answer.status === 200 && schema) expect(schema.parse(answer.body)).toMatchObject(answer.body);
  return answer.status === 200 ? answer.body : { status: answer.status, ...answer.body };
}

async function fire(job, body, query = '') {
  const { id } = await api(`POST /api/jobs/${job}/trigger${query}`, body);
  let result;
  await eventually(async () => (result = await api(`GET /api/jobs/${job}/requests/${id}${query}`)).complete);
  return { id, outcomes: result.outcomes };
}

beforeAll(async () => {
  const tracing = { url: `sqlite:${join(folder, 'history.sqlite')}` };
  main = await startInstance({ regCenter: { embedded: store, namespace: 'main' }, schedule: false, tracing });
  other = await startInstance({ regCenter: { embedded: store, namespace: 'other' }, schedule: false });
  java = await addJavaJob(new EmbeddedRegistry(store, 'main'));
  const clusters = { other: { regCenter: { embedded: store, namespace: 'other' } } };
  running = await startConsole({ operations: main.service, name: 'main', clusters, tokens, port: 0, logger: silent });
});

afterAll(async () => {
  await Promise.all([running, main, other, java].map((each) => each?.close()));
  rmSync(folder, { recursive: true });
});

it('leads from the overview to a failed shard, its error and log, and a rerun for the original time', async () => {
  const { id } = await fire('billing', { parameter: 'locked', scheduledTime: '2026-03-01T03:00:00+08:00' });
  await eventually(async () => (await api('GET /api/overview')).unhealthy.some(({ name }) => name === 'billing'));
  await eventually(async () => (await api('GET /api/runs?jobName=billing&status=failed')).rows.length);
  const [failed] = (await api('GET /api/runs?jobName=billing&status=failed')).rows;
  expect(await api(`GET /api/runs/${encodeURIComponent(failed.id)}`)).toMatchObject({
    shardingItem: 2,
    error: { message: LEDGER_ERROR },
    log: expect.stringContaining('Opening the ledger of south'),
  });

  const { items } = await api(`GET /api/jobs/billing/firings/${id}/failed`);
  const { outcomes } = await fire('billing', { items, scheduledTime: failed.scheduledTime });
  expect(outcomes).toMatchObject([{ shardingItem: 2, status: 'succeeded', scheduledTime: Date.UTC(2026, 1, 28, 19) }]);

  await eventually(async () => (await api('GET /api/events?type=operation&jobName=billing')).rows.length === 2);
  expect((await api('GET /api/events?type=operation')).rows[0].actor).toBe('deploy');
  await eventually(async () => (await api('GET /api/statistics')).jobs.mostFailing[0]?.name === 'billing');
});

it('previews an edit, refuses one made on an older view, and resets to the code', async () => {
  const { revision } = await api('GET /api/jobs/billing');
  const settings = { cron: '0 30 4 * * ?', pausePeriods: [{ weekdays: 'SAT-SUN' }] };
  const { nextFireTimes } = await api('PATCH /api/jobs/billing', { settings, dryRun: true });
  const inShanghai = nextFireTimes.map((time) => new Date(time + 8 * 3_600_000));
  expect(inShanghai.map((time) => `${time.getUTCDay()} ${time.getUTCHours()}`).sort()).toEqual(
    [1, 2, 3, 4, 5].map((day) => `${day} 4`),
  );
  expect((await api('GET /api/jobs/billing')).edited).toEqual([]);

  await api('PATCH /api/jobs/billing', { settings, revision });
  expect(await api('PATCH /api/jobs/billing', { settings: { description: 'late' }, revision })).toMatchObject({
    status: 409,
  });
  expect(await api('PATCH /api/jobs/billing', { settings: { cron: 'soon' } })).toMatchObject({ status: 400 });
  expect(
    await api('PATCH /api/jobs/billing', { settings: { props: { 'script.command.line': 'true' } } }),
  ).toMatchObject({ status: 400 });
  expect((await api('GET /api/jobs/billing')).edited.sort()).toEqual(['cron', 'pausePeriods']);
  expect((await api('POST /api/jobs/billing/reset', {})).settings.cron).toBe('0 0 3 1 1 ? 2099');
});

it('creates a job with an awkward name from a handler, back-fills it and removes it', async () => {
  const name = '报表 50% #1?&';
  const path = `/api/jobs/${encodeURIComponent(name)}`;
  const job = { name, handler: 'report', settings: { cron: '0 0 9 * * ?', timeZone: 'UTC' } };
  expect((await api('POST /api/jobs', { ...job, dryRun: true })).nextFireTimes).toHaveLength(5);
  expect(await api(`GET ${path}`)).toMatchObject({ status: 404, code: 'JOB_NOT_FOUND' });
  await api('POST /api/jobs', job);
  expect(await api('POST /api/jobs', job)).toMatchObject({ status: 409 });
  expect((await api(`GET /api/jobs?search=${encodeURIComponent('报表 REPORT')}`)).jobs).toMatchObject([{ name }]);

  const { triggers } = await api(`POST ${path}/backfill`, { from: '2026-03-01T00:00:00Z', to: '2026-03-03T00:00:00Z' });
  expect(triggers.map(({ scheduledTime }) => scheduledTime)).toEqual([1, 2].map((day) => Date.UTC(2026, 2, day, 9)));
  await api(`DELETE ${path}`);
  expect(await api(`GET ${path}`)).toMatchObject({ status: 404 });
});

it("shows a run's progress and log, and cancels it", async () => {
  const { id } = await api('POST /api/jobs/reindex/trigger');
  const shard = async () => (await api('GET /api/jobs/reindex')).shards[0];
  await eventually(async () => (await shard()).run?.log);
  expect((await shard()).run.progress).toEqual({ done: 40, total: 100, message: 'products' });
  expect(await api('GET /api/jobs/reindex/requests')).toMatchObject([{ id, actor: 'deploy' }]);
  expect(await api('POST /api/jobs/reindex/cancel')).toEqual({ cancelled: 1 });
  await eventually(async () => (await shard()).lastOutcome?.status === 'cancelled');
});

it('keeps clusters apart, and shows a change at once', async () => {
  expect(await api('GET /api/clusters')).toEqual([
    { name: 'main', history: true },
    { name: 'other', history: false },
  ]);
  const paused = async (cluster) =>
    (await api(`GET /api/jobs?status=paused&cluster=${cluster}`)).jobs.map(({ name }) => name);
  expect(await paused('other')).toEqual([]);
  await api('POST /api/jobs/billing/pause?cluster=other');
  expect([await paused('main'), await paused('other')]).toEqual([[], ['billing']]);
  expect(await api('GET /api/jobs?cluster=third')).toMatchObject({ status: 404 });
});

it('still shows last outcomes without a database, and says what needs one', async () => {
  const { id } = await fire('billing', { parameter: 'locked' }, '?cluster=other');
  expect((await api('GET /api/runs?cluster=other&status=failed')).rows).toMatchObject([{ shardingItem: 2 }]);
  expect(await api(`GET /api/jobs/billing/firings/${id}/failed?cluster=other`)).toEqual({ items: [2] });
  expect(await api('GET /api/events?cluster=other')).toMatchObject({ code: 'NO_HISTORY' });
});

it('drains and resumes an instance', async () => {
  const [{ id }] = await api('GET /api/instances?cluster=other');
  for (const [action, paused] of [
    ['pause', true],
    ['resume', false],
  ]) {
    await api(`POST /api/instances/${encodeURIComponent(id)}/${action}?cluster=other`);
    await eventually(async () => (await api('GET /api/instances?cluster=other'))[0].paused === paused);
  }
});

it('gives the dependency graph from either end', async () => {
  for (const job of ['billing', 'invoices']) {
    expect((await api(`GET /api/jobs/${job}/graph`)).jobs.map(({ name }) => name).sort()).toEqual([
      'billing',
      'invoices',
    ]);
  }
});

it("marks Java's jobs, says what they cannot do, and hides their secrets", async () => {
  expect((await api('GET /api/jobs?runtime=java')).jobs).toMatchObject([{ name: 'goldenJob' }]);
  const job = await api('GET /api/jobs/goldenJob');
  expect(job.unsupported).toMatchObject({ backfill: expect.any(String), cancel: expect.any(String) });
  expect(await api('POST /api/jobs/goldenJob/cancel')).toMatchObject({ status: 422 });
  expect(JSON.stringify([job, await api('GET /api/jobs/goldenJob/dump')])).not.toContain('not-for-the-console');
});

it('describes every route in OpenAPI', async () => {
  const { paths } = await api('GET /api/openapi.json');
  expect(Object.values(paths).flatMap(Object.keys)).toHaveLength(ROUTES.length);
  const trigger = paths['/api/jobs/{job}/trigger'].post;
  expect(trigger).toMatchObject({ 'x-role': 'operator', parameters: [{ name: 'job' }, { name: 'cluster' }] });
  expect(trigger.requestBody.content['application/json'].schema.properties.items.type).toBe('array');
});

it('shows a job overdue, reports it in the metrics and alerts, when every instance is gone', async () => {
  const alerts = [];
  const webhook = createServer(async (request, response) => {
    alerts.push(Buffer.concat(await request.toArray()).toString());
    response.end();
  });
  await once(webhook.listen(0, '127.0.0.1'), 'listening');
  const regCenter = { embedded: store, namespace: 'deserted' };
  await (await startInstance({ regCenter })).close();
  const deserted = {
    regCenter,
    metrics: { prometheus: true },
    alerts: { webhook: { url: `http://127.0.0.1:${webhook.address().port}` }, watchdogIntervalMilliseconds: 200 },
  };
  const watching = await startConsole({ clusters: { deserted }, tokens, port: 0, logger: silent });
  try {
    const get = (path) => api(`GET ${path}`, undefined, watching.url);
    await eventually(async () => (await get('/api/overview')).unhealthy[0].status === 'overdue');
    expect((await get('/api/jobs?status=overdue')).jobs).toMatchObject([{ name: 'heartbeat', instanceCount: 0 }]);
    await eventually(async () =>
      /^elasticjob_job_overdue_seconds\{.*"heartbeat".*\} [1-9]/m.test(await get('/metrics')),
    );
    await eventually(() => alerts.some((alert) => alert.includes('heartbeat')));
  } finally {
    await watching.close();
    webhook.close();
  }
});
