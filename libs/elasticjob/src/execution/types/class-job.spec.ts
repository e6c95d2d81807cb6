import { expect, test } from '@jest/globals';
import { createShardingContext } from '../../../../testing/src/sharding-context.js';
import { runClassJob } from './class-job.js';

const control = (shouldYield = () => false) => ({ shouldYield, guardProcessGroup: () => () => undefined });
const streaming = () => createShardingContext({ props: { 'streaming.process': 'TRUE' } });

function dataflow(fetchData: () => unknown) {
  const processed: unknown[] = [];
  return {
    processed,
    fetchData: fetchData as () => unknown[],
    processData: (_context: unknown, data: unknown) => void processed.push(data),
  };
}

test('a one-shot dataflow job processes one batch', async () => {
  const job = dataflow(() => [1, 2]);
  await runClassJob(job, createShardingContext(), control());
  expect(job.processed).toEqual([[1, 2]]);
});

test.each([[[]], [null], [undefined]])('a stream ends at %j, which is not processed', async (end) => {
  const batches = [[1], [2], end, [3]];
  const job = dataflow(() => batches.shift());
  await runClassJob(job, streaming(), control());
  expect(job.processed).toEqual([[1], [2]]);
});

test('an endless stream that does no I/O still yields, with a clean return', async () => {
  let yielding = false;
  setImmediate(() => (yielding = true));
  const job = dataflow(() => [1]);
  await expect(
    runClassJob(
      job,
      streaming(),
      control(() => yielding),
    ),
  ).resolves.toBeUndefined();
});

test('a stream that is aborted finishes its batch and fails with the reason', async () => {
  const context = streaming();
  const job = dataflow(() => (context.abort('timeout'), [1]));
  await expect(
    runClassJob(
      job,
      context,
      control(() => context.signal.aborted),
    ),
  ).rejects.toMatchObject({ kind: 'timeout' });
  expect(job.processed).toEqual([[1]]);
});

test('a batch that is not an array is refused', async () => {
  await expect(
    runClassJob(
      dataflow(() => new Set([1])),
      streaming(),
      control(),
    ),
  ).rejects.toThrow('must return an array');
});
