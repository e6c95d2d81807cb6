import type { JobDetail, ShardOutcome } from 'nestjs-elasticjob';
import type { Evidence } from '../checker/evidence.js';
import type { Ensemble } from '../support/servers.js';
import type { Application } from './rig/application.js';
import type { Cluster } from './rig/cluster.js';
import { handlerRuns, readHistory, secondsBetween } from './rig/evidence.js';
import { readSessionEnds } from './rig/session-ends.js';
import { until } from './rig/until.js';

export interface Scene {
  readonly ensemble: Ensemble;
  readonly cluster: Cluster;
  readonly client: Application;
}

/** An operation that met a reconnect is no verdict on the cluster. */
function unlessUnavailable(error: { code?: string }): undefined {
  if (error.code !== 'REGISTRY_UNAVAILABLE') throw error;
}

async function untilJob(client: Application, jobName: string, what: string, holds: (job: JobDetail) => unknown) {
  let job: JobDetail | undefined;
  const look = async () => (job = await client.call('get', jobName).catch(unlessUnavailable)) && holds(job);
  await until(`${jobName} to ${what}`, look, 200).catch((error) => {
    throw new Error(`${error.message}: ${JSON.stringify(job)}`);
  });
}

/** The faults can leave minutes of triggers queued. Only a queue that stops shrinking is stuck. */
async function workOffTriggers(client: Application, jobName: string): Promise<void> {
  for (let left = Infinity; left > 0;) {
    const before = left;
    const fewer = async () =>
      (left = (await client.call('queued', jobName).catch(unlessUnavailable))?.length ?? before) < before;
    await until(`${jobName} to serve one of its ${before} triggers`, fewer, 200);
  }
}

/** Waits until every shard is back at work, and then until nothing runs. Resolves to the reasons why not. */
async function windDown({ client }: Scene, jobNames: string[], to: number): Promise<string[]> {
  const results = await Promise.allSettled(
    jobNames.map(async (jobName) => {
      await workOffTriggers(client, jobName);
      const recovered = new Set<number>();
      await untilJob(client, jobName, 'return to work', ({ shards, layoutChanging }) => {
        for (const { item, run, lastOutcome } of shards) {
          if ([run, lastOutcome].some((seen) => seen && seen.attempt > 0 && seen.scheduledTime > to))
            recovered.add(item);
        }
        return !layoutChanging && shards.every(({ item }) => recovered.has(item));
      });
      await until(`${jobName} to pause`, () => client.call('pause', jobName).then(() => true, unlessUnavailable));
      await workOffTriggers(client, jobName);
      await untilJob(client, jobName, 'come to rest', ({ shards }) =>
        shards.every(({ state, lastOutcome }) => state === 'idle' && lastOutcome?.reason === 'paused'),
      );
    }),
  );
  return results.flatMap((result) => (result.status === 'rejected' ? result.reason.message : []));
}

/** Ends the workers, and gathers what happened. The jobs must account for every second after `from`, until now. */
export async function gatherEvidence(
  scene: Scene,
  { jobNames, mayRestart, from }: { jobNames: string[]; mayRestart: string[]; from: number },
): Promise<{ evidence: Evidence; unhealed: string[] }> {
  const { ensemble, cluster, client } = scene;
  const to = Date.now();
  const unhealed = await windDown(scene, jobNames, to);
  await Promise.all(cluster.running.map((application) => application === client || application.stop()));

  const rows = (await Promise.all(jobNames.map((jobName) => readHistory(client, jobName)))).flat();
  for (const { status, jobName, id } of rows) if (status === 'running') unhealed.push(`${jobName} ${id} stays running`);
  for (const { pid, how, lastWords } of cluster.journal.all('exit', { expected: false })) {
    unhealed.push(`process ${pid} ended by itself (${how}): ${lastWords}`);
  }
  for (const { message } of cluster.journal.all('mishap')) unhealed.push(message);
  const evidence = {
    runs: handlerRuns(cluster.journal),
    outcomes: rows.filter(({ status }) => status !== 'running') as ShardOutcome[],
    fireTimes: Object.fromEntries(jobNames.map((jobName) => [jobName, secondsBetween(from, to)])),
    sessionEnds: readSessionEnds(ensemble),
    mayRestart,
  };
  return { evidence, unhealed };
}
