import { afterAll, expect, test } from '@jest/globals';
import { ProcessGroups } from '../../libs/elasticjob/src/execution/process/process-groups.js';
import { Watchdog } from '../../libs/elasticjob/src/execution/process/watchdog.js';
import { ScriptJobType } from '../../libs/elasticjob/src/execution/types/script-job-type.js';
import { systemClock } from '../../libs/elasticjob/src/support/clock.js';
import { createShardingContext } from '../../libs/testing/src/sharding-context.js';
import { eventually, isRunning } from './processes.js';

const watchdog = new Watchdog(console);
afterAll(() => watchdog.close());

function run(line, context = createShardingContext()) {
  const type = new ScriptJobType(new ProcessGroups(systemClock, watchdog));
  const handler = type.createHandler({ name: 'script', props: { 'script.command.line': line } });
  return handler(context, { shouldYield: () => false, guardProcessGroup: () => () => undefined });
}

test('the context is the last argument, and no shell reads it or the command', async () => {
  const context = createShardingContext({ jobParameter: '$(echo no); `echo no` "库" \n', shardingParameter: 'A' });
  await run(`printf '%s|%s' $HOME`, context);
  const [home, json] = context.logs[0].message.split('|');
  expect(home).toBe('$HOME');
  expect(JSON.parse(json)).toMatchObject({ jobParameter: context.jobParameter, shardingParameter: 'A' });
});

test("a command in the context's props is ignored, and the token is in the environment", async () => {
  const context = createShardingContext({ props: { 'script.command.line': 'echo stored' }, fencingToken: 42 });
  await run(`sh -c 'echo local $JOB_FENCING_TOKEN'`, context);
  expect(context.logs).toEqual([{ level: 'info', message: 'local 42' }]);
});

test('a non-zero exit fails with the last line of standard error and without the arguments', async () => {
  await expect(run(`sh -c 'echo first >&2; echo disk full >&2; exit 3' hunter2`)).rejects.toMatchObject({
    message: 'sh exited with code 3: disk full',
  });
});

test('a missing program is named', async () => {
  await expect(run('/no/such/program')).rejects.toThrow('Could not start /no/such/program: it was not found');
});

test.each([
  ['timeout', ''],
  ['timeout', 'trap "" TERM;'],
  ['lease-lost', 'trap "" TERM;'],
])('%s ends the script and its grandchild [%s]', async (kind, prelude) => {
  const context = createShardingContext();
  const running = run(`sh -c '${prelude} sleep 600 & echo $$ $!; wait'`, context);
  await eventually(() => context.logs.length);
  const pids = context.logs[0].message.split(' ').map(Number);
  expect(pids.map(isRunning)).toEqual([true, true]);
  context.abort(kind);
  await expect(running).rejects.toMatchObject({ kind });
  await eventually(() => !pids.some(isRunning));
});

test('what a script leaves running ends with it', async () => {
  const context = createShardingContext();
  await run(`sh -c 'sleep 600 & echo $!'`, context);
  expect(Number(context.logs[0].message)).toBeGreaterThan(1);
  await eventually(() => !isRunning(Number(context.logs[0].message)));
});

test('a gigabyte on one line is read in flat memory, and its end is kept', async () => {
  const context = createShardingContext();
  const before = process.memoryUsage.rss();
  let peak = before;
  const sampler = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 20);
  await run(`sh -c 'head -c 1000000000 /dev/zero; printf end'`, context).finally(() => clearInterval(sampler));
  expect(peak - before).toBeLessThan(300e6);
  expect(context.logs.map(({ message }) => [message.length, message.slice(-3)])).toEqual([[16_384, 'end']]);
});
