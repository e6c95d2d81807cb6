import type { JobOptions } from 'nestjs-elasticjob';
import { type Ensemble, startEnsemble, startPostgres } from '../support/servers.js';
import { Cluster } from './rig/cluster.js';

export const TICK_MILLISECONDS = 200;

export interface Services {
  readonly ensemble: Ensemble;
  readonly sessionTimeoutMilliseconds: number;
  /** In a namespace of its own, with history. */
  newCluster(jobs: Record<string, JobOptions>): Cluster;
  stop(): Promise<void>;
}

/** History goes to PostgreSQL: a frozen process would keep SQLite's one lock from all the others. */
export async function startServices(sessionTimeoutMilliseconds: number): Promise<Services> {
  const [ensemble, database] = await Promise.all([startEnsemble({ tickTime: TICK_MILLISECONDS }), startPostgres()]);
  const common = { serverLists: ensemble.address, sessionTimeoutMilliseconds, tracing: { url: database.url } };
  return {
    ensemble,
    sessionTimeoutMilliseconds,
    newCluster: (jobs) => new Cluster({ ...common, jobs }),
    stop: async () => void (await Promise.all([ensemble.stop(), database.stop()])),
  };
}
