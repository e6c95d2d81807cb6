import { jobPaths } from '../cluster/paths.js';

const ID_SEPARATOR = '@-@';

/** How long a starting Java instance may take from its first write to its node under `instances`. */
export const JAVA_START_TIME = 5000;

/** Who, in the audit trail, made a change through Java's nodes. */
export const JAVA_TOOLS = 'Java ElasticJob';

export const ENABLED = 'ENABLED';
export const DISABLED = 'DISABLED';

/** This library's ids end in a session's sequence number, where Java's end in a process id. */
export function isNodeInstance(id: string): boolean {
  return /@-@\d+-\d{10}$/.test(id);
}

export function isJavaInstance(id: string): boolean {
  return id.includes(ID_SEPARATOR) && !isNodeInstance(id);
}

export function serverOf(instanceId: string): string {
  return instanceId.split(ID_SEPARATOR)[0]!;
}

type ShardNode = 'instance' | 'disabled' | 'running' | 'misfire' | 'failovering';

/** A job's nodes in Java ElasticJob's layout. */
export class JavaPaths {
  readonly root: string;

  constructor(jobName: string) {
    this.root = jobPaths.root(jobName);
  }

  get config(): string {
    return `${this.root}/config`;
  }

  get instances(): string {
    return `${this.root}/instances`;
  }

  get servers(): string {
    return `${this.root}/servers`;
  }

  get sharding(): string {
    return `${this.root}/sharding`;
  }

  /** Those that every job has, parents first. */
  get folders(): string[] {
    return [`${this.root}/leader`, `${this.root}/leader/election`, this.servers, this.sharding];
  }

  get trigger(): string {
    return `${this.root}/trigger`;
  }

  get leader(): string {
    return `${this.root}/leader/election/instance`;
  }

  get reshardingNecessary(): string {
    return `${this.root}/leader/sharding/necessary`;
  }

  get failoverQueue(): string {
    return `${this.root}/leader/failover/items`;
  }

  server(ip: string): string {
    return `${this.servers}/${ip}`;
  }

  shard(item: number | string, node?: ShardNode): string {
    return node ? `${this.sharding}/${item}/${node}` : `${this.sharding}/${item}`;
  }
}
