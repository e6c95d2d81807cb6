// How fast a cluster recovers from one fault at a time. Only a quiet machine gives figures worth stating.
import { setTimeout as sleep } from 'node:timers/promises';
import { check, violations } from '../checker/check.js';
import type { Application } from './rig/application.js';
import type { Services } from './services.js';
import { gatherEvidence } from './verdict.js';

const WORKERS = 3;
const SHARDS = 12;

/** Milliseconds from the fault until the interrupted shard's handler starts in another process, for each sample. */
export async function timeTakeovers(
  services: Services,
  fault: 'application killed' | 'host lost',
  samples: number,
): Promise<number[]> {
  const cluster = services.newCluster({ held: { elasticJobClass: 'HeldJob', failover: true } });
  const { journal } = cluster;
  try {
    const [client] = await Promise.all([cluster.startClient(), cluster.startMany(WORKERS)]);
    const times: number[] = [];
    cluster.release('held', 2);
    for (let sample = 0; sample < samples; sample++) {
      const firing = `sample-${sample}`;
      const request = await client.call('trigger', 'held', { parameter: firing });
      const victim = cluster.withPid((await journal.seen('start', { firing })).pid);
      // Spreads the faults over the keeper's heartbeat and the server's tick.
      await sleep(300 + (sample / samples) * (services.sessionTimeoutMilliseconds / 3));
      const faultAt = Date.now();
      // A frozen host is a silent one: its connections stay open.
      if (fault === 'host lost') victim.signal('both', 'SIGSTOP');
      else void victim.kill();
      await client.call('result', request);
      times.push((await journal.seen('start', { firing, attempt: 2 })).time - faultAt);
      await victim.kill('both');
      await cluster.start();
    }
    return times;
  } finally {
    await cluster.close();
  }
}

export interface DeployResult {
  readonly restarts: number;
  readonly slots: number;
  /** Those that did not run and succeed. */
  readonly lost: number;
  readonly repeated: number;
  readonly violations: string[];
}

/** Replaces every worker in turn under a one-second cron, with nothing to make up for a lost slot. */
export async function countDeployLosses(services: Services, deploys: number): Promise<DeployResult> {
  const tick = { cron: '* * * * * ?', shardingTotalCount: SHARDS, misfire: false, props: { milliseconds: 300 } };
  const cluster = services.newCluster({ tick: { elasticJobClass: 'WorkJob', ...tick } });
  try {
    const [client, workers] = await Promise.all([cluster.startClient(), cluster.startMany(WORKERS)]);
    const from = Date.now();
    const restarts = deploys * WORKERS;
    for (let restart = 0; restart < restarts; restart++) {
      await (workers.shift() as Application).stop();
      workers.push(await cluster.start());
    }
    const scene = { ensemble: services.ensemble, cluster, client };
    const { evidence, unhealed } = await gatherEvidence(scene, { jobNames: ['tick'], mayRestart: [], from });
    const findings = check(evidence);
    const due = new Set(evidence.fireTimes.tick);
    const succeeded = evidence.outcomes.filter(
      ({ status, scheduledTime }) => status === 'succeeded' && due.has(scheduledTime),
    );
    const slots = due.size * SHARDS;
    const lost = slots - new Set(succeeded.map(({ firingId, shardingItem }) => `${firingId} ${shardingItem}`)).size;
    const found = [...violations(findings), ...unhealed, ...(lost > 0 ? [`a rolling restart lost ${lost} slots`] : [])];
    return { restarts, slots, lost, repeated: findings.doubled.length, violations: found };
  } finally {
    await cluster.close();
  }
}
