import { readFileSync } from 'node:fs';
import { afterEach, describe, expect, jest, test } from '@jest/globals';
import { SpanStatusCode, trace } from '@opentelemetry/api';
import prometheus from 'prom-client';
import { parse } from 'yaml';
import { FakeInstance } from '../../../../test/support/observed.js';
import { VirtualClock } from '../../../testing/src/virtual-clock.js';
import { metricsOptionsSchema } from '../config/metrics-options.js';
import { METRICS } from './samples.js';
import { startMetrics } from './start-metrics.js';
import { traceRuns } from './trace-runs.js';

describe('Prometheus', () => {
  const started = [];
  afterEach(() => started.splice(0).forEach((metrics) => metrics.close()));

  async function start(options = {}) {
    const instance = Object.assign(new FakeInstance(new VirtualClock(100_000)), { droppedRows: () => 7 });
    const metrics = await startMetrics(metricsOptionsSchema.parse({ prometheus: true, ...options }), instance);
    started.push(metrics);
    const lines = async () => (await metrics.text()).replace(/job_namespace="shop",?/g, '').split('\n');
    return { instance, metrics, lines };
  }

  test('runs, shards, the registry and dropped rows are reported', async () => {
    const { instance, lines } = await start();
    instance.status.ownedShards = new Map([['sync', 2]]);
    instance.run();
    instance.run({ status: 'failed', dueAt: 97_000, finishedAt: 102_000 });
    instance.run({ status: 'missed', attempt: 0, count: 5 });
    instance.run({ jobName: 'say "hi"\\' });
    expect(await lines()).toEqual(
      expect.arrayContaining([
        'elasticjob_runs_total{job_name="sync",status="succeeded"} 1',
        'elasticjob_runs_total{job_name="sync",status="missed"} 5',
        'elasticjob_runs_total{job_name="say \\"hi\\"\\\\",status="failed"} 0',
        '# TYPE elasticjob_run_duration_seconds histogram',
        'elasticjob_run_duration_seconds_bucket{job_name="sync",le="0.1"} 1',
        'elasticjob_run_duration_seconds_bucket{job_name="sync",le="+Inf"} 2',
        'elasticjob_run_duration_seconds_sum{job_name="sync"} 2.02',
        'elasticjob_run_lag_seconds_bucket{job_name="sync",le="2"} 1',
        'elasticjob_last_success_timestamp_seconds{job_name="sync"} 100.02',
        'elasticjob_owned_shards{job_name="sync"} 2',
        'elasticjob_registry_connected{} 1',
        'elasticjob_history_dropped_rows_total{} 7',
      ]),
    );
    expect(instance.listings).toBe(0);
  });

  test('thousands of jobs share one series past the limit, and nothing goes uncounted', async () => {
    const { instance, lines } = await start({ maxJobs: 3 });
    for (let job = 0; job < 3_000; job++) instance.run({ jobName: `tenant-${job}` });
    expect(await lines()).toContain('elasticjob_runs_total{job_name="/other",status="succeeded"} 2997');
    expect((await lines()).length).toBeLessThan(200);
  });

  test('instances of one process share the default registry and leave it as they found it', async () => {
    const [first, second] = [await start(), await start(), await start({ defaultRegistry: false })];
    const connected = async () => (await prometheus.register.metrics()).match(/^elasticjob_registry_connected.*/gm);
    second.instance.status.registry = 'disconnected';
    const expected = [
      'elasticjob_registry_connected{job_namespace="shop"} 1',
      'elasticjob_registry_connected{job_namespace="shop",member="1"} 0',
    ];
    expect(await connected()).toEqual(expected);
    first.metrics.close();
    expect(await connected()).toEqual(expected.slice(1));
    second.metrics.close();
    expect(prometheus.register.getMetricsAsArray()).toEqual([]);
  });

  test('a standalone console shows overdue jobs, and nothing stale once the registry is away', async () => {
    const { instance, lines } = await start({ clusterWide: true });
    instance.jobs = [
      { name: 'sync', status: 'overdue', overdueSince: 40_000 },
      { name: 'fine', status: 'ok' },
    ];
    const overdue = ['elasticjob_jobs{status="overdue"} 1', 'elasticjob_job_overdue_seconds{job_name="sync"} 60'];
    expect(await lines()).toEqual(expect.arrayContaining(overdue));
    expect(instance.listings).toBe(1);
    instance.status.registry = 'disconnected';
    await instance.clock.advance(10_000);
    expect((await lines()).filter((line) => line.startsWith('elasticjob_job'))).toEqual([]);
  });

  test('the example alert rules use only metrics that exist', () => {
    const { rules } = parse(readFileSync('deploy/prometheus-alerts.yml', 'utf8')).groups[0];
    const used = rules.flatMap(({ expr }) => expr.match(/elasticjob_\w+/g).map((name) => name.replace(/_bucket$/, '')));
    expect(Object.keys(METRICS)).toEqual(expect.arrayContaining(used));
  });
});

describe('OpenTelemetry', () => {
  const context = { jobName: 'sync', shardingItem: 2, scheduledTime: new Date(5), jobParameter: 'private' };
  afterEach(() => trace.disable());

  test('without a tracer provider the handler is called as it is', async () => {
    expect((await traceRuns())(() => 'not a promise')(context)).toBe('not a promise');
  });

  test('each run is a root span that records its error, even if the provider comes later', async () => {
    const aroundRun = await traceRuns();
    const ids = { traceId: '1'.repeat(32), spanId: '1'.repeat(16), traceFlags: 1 };
    const span = { spanContext: () => ids, recordException: jest.fn(), setStatus: jest.fn(), end: jest.fn() };
    const startSpan = jest.fn(() => span);
    trace.setGlobalTracerProvider({ getTracer: () => ({ startSpan }) });
    await expect(aroundRun(() => Promise.reject(new Error('No stock')))(context)).rejects.toThrow('No stock');
    expect(startSpan.mock.calls[0].slice(0, 2)).toMatchObject([
      'sync',
      { root: true, attributes: { 'elasticjob.sharding.item': 2 } },
    ]);
    expect(JSON.stringify(startSpan.mock.calls)).not.toContain('private');
    expect(span.setStatus).toHaveBeenCalledWith({ code: SpanStatusCode.ERROR, message: 'No stock' });
    expect(span.end).toHaveBeenCalledTimes(1);
  });
});
