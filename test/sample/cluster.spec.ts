import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { seedRedis } from '../../apps/inventory-sync/src/seed/seed-redis.js';
import { eventually } from '../nest/processes.js';
import { freePort } from '../support/servers.js';
import type { Program } from './program.js';
import { READY, SampleCluster } from './sample-cluster.js';

const WAREHOUSES = ['A', 'B', 'C', 'D'];
const EVERY_SECOND = { ELASTICJOB_JOBS_STOCK_SYNC_JOB_CRON: '* * * * * ?' };

let cluster: SampleCluster;
beforeAll(async () => void (cluster = await SampleCluster.start()), 300_000);
beforeEach(() =>
  Promise.all([cluster.redis.flushall(), cluster.mysql.query('DROP TABLE IF EXISTS stock, stock_fence')]),
);
afterEach(() => cluster.endPrograms());
afterAll(() => cluster?.stop());

const matches = (program: Program, pattern: RegExp) =>
  program.lines.flatMap((line) => [pattern.exec(line) ?? []].filter(({ length }) => length));
const owned = (program: Program) => matches(program, /Owns shards (\S+) of stockSyncJob/).at(-1)?.[1];
const runs = (program: Program) =>
  matches(program, /stockSyncJob shard (\d) for (\S+) (\S+) in/).map(([, item, time, status]) => ({
    item: Number(item),
    time: Date.parse(time),
    status,
  }));

/** Waits for this assignment, and then for a firing that runs exactly so. Returns that firing's time. */
async function settle(programs: Program[], assignment: string) {
  await eventually(() => programs.map(owned).join(' ') === assignment).catch(() => undefined);
  expect(programs.map(owned).join(' ')).toBe(assignment);
  const time = Math.ceil((Date.now() + 1) / 1000) * 1000;
  const ran = () => programs.map((program) => runs(program).filter((run) => run.time === time));
  await eventually(() => ran().flat().length >= 4);
  expect(
    ran()
      .map((each) => `{${each.map(({ item }) => item).sort()}}`)
      .join(' '),
  ).toBe(assignment);
  return time;
}

it('moves four shards as instances join and leave, runs every second once, and makes MySQL equal Redis', async () => {
  // With the default policy, a machine so loaded that a run outlasts its second would skip the next.
  const env = { ...EVERY_SECOND, ELASTICJOB_JOBS_STOCK_SYNC_JOB_MISFIRE: 'all' };
  const join = async () => {
    const program = cluster.launch(env);
    await program.seen(/Owns shards \{\d/);
    return program;
  };
  await cluster.launch({}, 'apps/inventory-sync/src/seed/main.js', ['--skus', '2001']).seen(/Seeded 2001 SKUs/);

  const [first, second, third] = [await join(), await join(), await join()];
  const from = await settle([first, second, third], '{0,3} {1} {2}');
  expect(await cluster.differences()).toEqual([]);

  const fourth = await join();
  await settle([first, second, third, fourth], '{0} {1} {2} {3}');

  await seedRedis(cluster.redis, 2001, 1);
  await cluster.redis.hdel('stock:B', 'SKU-00000001');
  await second.signal('SIGTERM');
  const to = await settle([first, third, fourth], '{0,3} {1} {2}');

  const expected = [];
  for (let time = from; time <= to; time += 1000) {
    for (const item of [0, 1, 2, 3]) expected.push({ item, time, status: 'succeeded' });
  }
  const all = [first, second, third, fourth].flatMap(runs).filter(({ time }) => time >= from && time <= to);
  expect(all.sort((a, b) => a.time - b.time || a.item - b.item)).toEqual(expected);
  expect(await cluster.differences()).toEqual([]);
  expect((await cluster.mysql.query('SELECT COUNT(*) AS count FROM stock'))[0]).toEqual([{ count: 2000 }]);

  const [, url] = await first.seen(READY);
  expect((await fetch(`${url}/health/live`)).status).toBe(200);
  expect(await (await fetch(`${url}/health/ready`)).json()).toEqual({ zookeeper: 'up', redis: 'up', mysql: 'up' });
  const metrics = await fetch(`${url}/metrics`);
  expect(metrics.headers.get('content-type')).toContain('text/plain');
  expect(await metrics.text()).toMatch(/^elasticjob_runs_total\{.*stockSyncJob.*succeeded.*} [1-9]/m);
}, 180_000);

it('accepts no write from a process that was frozen past its session', async () => {
  const env = { ...EVERY_SECOND, ELASTICJOB_REG_CENTER_NAMESPACE: 'freeze' };
  await seedRedis(cluster.redis, 400, 1);
  const short = { ELASTICJOB_REG_CENTER_SESSION_TIMEOUT_MILLISECONDS: '3000' };
  const frozen = cluster.launch({ ...env, ...short }, 'test/sample/fixtures/heedless.js');
  await Promise.all(WAREHOUSES.map((warehouse) => frozen.seen(new RegExp(`About to write ${warehouse}`))));
  void frozen.signal('SIGSTOP');

  await seedRedis(cluster.redis, 400, 2);
  const successor = cluster.launch(env);
  await Promise.all([0, 1, 2, 3].map((item) => successor.seen(new RegExp(`shard ${item} for \\S+ succeeded`))));
  // Otherwise its next run would hide a stale write.
  await successor.signal('SIGTERM');
  expect(await cluster.differences()).toEqual([]);

  // Later runs of the thawed process would hide one too, so they get nothing to copy.
  await Promise.all(
    WAREHOUSES.map((warehouse) => cluster.redis.rename(`stock:${warehouse}`, `stock:kept-${warehouse}`)),
  );
  const [before] = await cluster.mysql.query('SELECT * FROM stock');
  frozen.child.kill('SIGUSR2');
  void frozen.signal('SIGCONT');
  for (const warehouse of WAREHOUSES) {
    const [verdict] = await frozen.seen(new RegExp(`Write to ${warehouse} .*`));
    expect(verdict).toContain(`failed: Refused a write to warehouse ${warehouse}`);
  }
  expect((await cluster.mysql.query('SELECT * FROM stock'))[0]).toEqual(before);
}, 180_000);

it('is alive but not ready while Redis is unreachable, and keeps its rows', async () => {
  const program = cluster.launch({
    ...EVERY_SECOND,
    ELASTICJOB_REG_CENTER_NAMESPACE: 'no-redis',
    REDIS_URL: `redis://:hunter2@127.0.0.1:${await freePort()}`,
  });
  const [, url] = await program.seen(READY);
  await cluster.mysql.query("REPLACE INTO stock VALUES ('A', 'kept', 1)");
  const since = Date.now();
  await eventually(() =>
    runs(program).some(({ item, time, status }) => item === 0 && time > since && status === 'failed'),
  );

  const ready = await fetch(`${url}/health/ready`);
  expect([ready.status, await ready.json()]).toEqual([503, { zookeeper: 'up', redis: 'down', mysql: 'up' }]);
  expect((await fetch(`${url}/health/live`)).status).toBe(200);
  expect((await cluster.mysql.query("SELECT quantity FROM stock WHERE sku = 'kept'"))[0]).toEqual([{ quantity: 1 }]);
  expect(program.lines.join('\n')).not.toContain('hunter2');
});

it('names a bad setting, and not its value', async () => {
  const program = cluster.launch({ MYSQL_URL: 'postgres://me:hunter2@127.0.0.1/stock' });
  expect(await program.exit).toBe(1);
  expect(program.lines.join('\n')).toContain('Set MYSQL_URL to a URL such as');
  expect(program.lines.join('\n')).not.toContain('hunter2');
});
