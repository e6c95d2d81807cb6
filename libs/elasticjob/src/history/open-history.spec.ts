import { describe, expect, test } from '@jest/globals';
import { FakeInstance, outcomeOf, startOf } from '../../../../test/support/observed.js';
import { VirtualClock } from '../../../testing/src/virtual-clock.js';
import { tracingOptionsSchema } from '../config/tracing-options.js';
import { openHistory } from './open-history.js';
import { RunRecorder, sizeOfRun } from './run-recorder.js';
import { databaseTarget } from './sql/database-target.js';
import { WriteBuffer } from './write-buffer.js';

const parse = (raw: object) => tracingOptionsSchema.parse(raw);

describe('the database URL', () => {
  test.each([
    ['mysql://app:p%40ss@db/shop', { dialect: 'mysql', port: 3306, user: 'app', password: 'p@ss', tls: undefined }],
    [
      'jdbc:mariadb://[::1]:3307/shop?user=app&useSSL=true',
      { host: '::1', port: 3307, user: 'app', tls: 'unverified' },
    ],
    ['jdbc:mysql://db/shop?useSSL=false&serverTimezone=GMT%2B8', { address: 'mysql://db:3306/shop', tls: undefined }],
    [
      'jdbc:postgresql://db/shop?currentSchema=jobs&sslmode=verify-full',
      { port: 5432, schema: 'jobs', tls: 'verified' },
    ],
    ['jdbc:sqlite:data/history.db', { dialect: 'sqlite', address: 'data/history.db' }],
    ['sqlite:///var/history.db', { address: '/var/history.db' }],
  ])('%s is understood', (url, target) => {
    expect(databaseTarget(parse({ url }))).toMatchObject(target);
  });

  test("Spring's data source gives the credentials", () => {
    const dataSource = { url: 'jdbc:mysql://db/shop', username: 'app', password: '100%', driverClassName: 'any' };
    expect(databaseTarget(parse({ type: 'RDB', dataSource }))).toMatchObject({ user: 'app', password: '100%' });
  });

  test.each([
    [{ url: 'jdbc:h2:mem:hunter2' }, /not for MySQL/],
    [{ url: 'mysql://app:hunter2@db' }, /names no database/],
    [{ url: 'mysql://app:hunter2%@db/shop' }, /%25/],
    [{ url: 'mysql://app:hunter2@a:1,b:2/shop' }, /one host/],
    [{ url: 'postgres://app:hunter2@db/shop?sslmode=verify' }, /sslmode/],
    [{ url: 'sqlite:/no/such/folder/history.db' }, /cannot be opened/],
    [{ url: 'sqlite::memory:', javaTables: true }, /needs MySQL or PostgreSQL/],
  ])('%j fails the boot without showing a password', async (options, cause) => {
    const error = await openHistory(parse(options), new FakeInstance(new VirtualClock())).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'INVALID_CONFIGURATION', message: expect.stringMatching(cause) });
    expect(error.message).not.toContain('hunter2');
  });
});

test('history to the log has a line for each outcome and event of the included jobs', async () => {
  const instance = new FakeInstance(new VirtualClock(1_000));
  const history = await openHistory(parse({ type: 'LOG', includeJobNames: ['sync'] }), instance);
  instance.run();
  instance.run({ jobName: 'other' });
  instance.events.emit({ type: 'left', member: 'a' });
  await history.close();
  expect(instance.lines).toEqual([
    'log Job "sync" shard 0 (1970-01-01T00:00:00.995Z, attempt 1 on 10.0.0.1@-@7-1) succeeded [20 ms]',
    'log a left',
  ]);
});

test('a short run costs one row write, a long one two, and runs are written together', async () => {
  const clock = new VirtualClock();
  const writes: string[][] = [];
  const write = async (rows) => void writes.push(rows.map(({ run }) => `${run.id} ${run.status ?? 'running'}`));
  const observer = { dropped() {}, failed() {}, wrote() {} };
  const buffer = new WriteBuffer({ write, sizeOf: sizeOfRun, blamesRow: () => false }, 100, clock, observer);
  const recorder = new RunRecorder([buffer], clock, () => true);
  const [a, b, long] = ['a', 'b', 'long'].map((id) => outcomeOf({ id }));
  for (const outcome of [a, b, long]) recorder.started(startOf(outcome));
  await clock.advance(500);
  for (const outcome of [a, b]) recorder.finished(outcome, undefined);
  await clock.advance(5_000);
  recorder.finished(long, undefined);
  await clock.advance(5_000);
  expect(writes).toEqual([['a succeeded', 'b succeeded'], ['long running'], ['long succeeded']]);
});
