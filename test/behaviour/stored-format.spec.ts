import { readFileSync } from 'node:fs';
import { expect } from '@jest/globals';
import { EVERY_10_SECONDS, job, scenario } from './cluster.js';

// Stored at second 13, by a cluster that then crashed. Never write this file again: add one for each new format.
const nodes: Record<string, string> = JSON.parse(readFileSync('test/vectors/format-1.json', 'utf8'));

scenario('a tree of format 1 opens whole, and its jobs go on where they were', async (cluster) => {
  await cluster.to(13);
  for (const [path, data] of Object.entries(nodes)) {
    cluster.store.ensure(path);
    cluster.store.set(path, data, -1);
  }
  const imports = job('import', { cron: EVERY_10_SECONDS, shardingTotalCount: 2, resumable: true });
  await cluster.add([imports, job('child', { dependsOn: 'import' })], { handlers: [job('report')] });
  await cluster.to(21);

  const seen = (name) =>
    cluster
      .runs(name)
      .map(({ time, item, context }) => [time, item, context.attempt, context.checkpoint, context.jobParameter]);
  expect(seen('import')).toEqual([
    [10, 0, 2, { row: 7 }, 'edited'],
    [12, 0, 1, undefined, 'queued'],
    [20, 0, 1, undefined, 'edited'],
    [20, 1, 1, undefined, 'edited'],
  ]);
  expect(cluster.times('child')).toEqual([10, 20]);
  expect(cluster.story('tenant')).toEqual(['20 skipped']);
  expect(cluster.events.filter(({ type }) => type === 'problem')).toEqual([]);
});
