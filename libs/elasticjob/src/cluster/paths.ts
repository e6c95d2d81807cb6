/** Java's tools take every child of the namespace for a job unless it lacks `config`, `servers` and `instances`. */
export const CLUSTER_NAME = '_cluster';

export const clusterPaths = {
  stamp: `/${CLUSTER_NAME}/stamp`,
  pulse: `/${CLUSTER_NAME}/pulse`,
  nodes: `/${CLUSTER_NAME}/nodes`,
  node: (instanceId: string): string => `/${CLUSTER_NAME}/nodes/${instanceId}`,
  usage: (instanceId: string): string => `/${CLUSTER_NAME}/usage/${instanceId}`,
  handlers: `/${CLUSTER_NAME}/handlers`,
  /** Its children name the jobs made at run time from this handler. */
  handler: (name: string): string => `/${CLUSTER_NAME}/handlers/${name}`,
  listed: (handler: string, jobName: string): string => `${clusterPaths.handler(handler)}/${jobName}`,
};

export const jobPaths = {
  root: (jobName: string): string => `/${jobName}`,
  plan: (jobName: string): string => `/${jobName}/plan`,
  instances: (jobName: string): string => `/${jobName}/instances`,
};

export const STATE_PREFIX = 'state-';

/**
 * The nodes of one incarnation of a job. A node that is created again restarts its version, which would let a stale
 * write through, so a job that is created again gets new paths.
 */
export class StatePaths {
  readonly root: string;
  readonly records: string;
  /** The firings that someone awaits and that are not complete. */
  readonly queue: string;
  readonly firings: string;
  readonly gates: string;

  constructor(jobName: string, incarnation: string) {
    this.root = `${jobPaths.root(jobName)}/${STATE_PREFIX}${incarnation}`;
    this.records = `${this.root}/shards`;
    this.queue = `${this.root}/queue`;
    this.firings = `${this.root}/firings`;
    this.gates = `${this.root}/gates`;
  }

  record(item: number): string {
    return `${this.records}/${item}`;
  }

  queued(firingId: string): string {
    return `${this.queue}/${firingId}`;
  }

  firing(firingId: string): string {
    return `${this.firings}/${firingId}`;
  }

  result(firingId: string, item: number): string {
    return `${this.firing(firingId)}/${item}`;
  }

  live(item: number): string {
    return `${this.root}/live/${item}`;
  }
}
