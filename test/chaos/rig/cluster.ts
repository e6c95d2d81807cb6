import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ElasticJobModuleOptions } from 'nestjs-elasticjob';
import { scratchFolder } from '../../support/servers/server-process.js';
import { Application } from './application.js';
import { Journal } from './journal.js';
import { PATIENCE_MILLISECONDS, until } from './until.js';

export interface ClusterOptions extends Pick<ElasticJobModuleOptions, 'jobs' | 'tracing' | 'role'> {
  readonly serverLists: string;
  readonly sessionTimeoutMilliseconds: number;
}

/** Application processes that share a namespace and a journal. */
export class Cluster {
  readonly journal: Journal;
  private readonly folder = scratchFolder('cluster');
  private readonly namespace = randomUUID();
  private readonly applications: Application[] = [];
  private closed = false;

  constructor(private readonly options: ClusterOptions) {
    this.journal = new Journal(join(this.folder.path, 'journal.jsonl'));
  }

  get running(): Application[] {
    return this.applications.filter(({ running }) => running);
  }

  /** Resolves once its jobs are registered. */
  async start(overrides: Partial<ClusterOptions> = {}): Promise<Application> {
    if (this.closed) throw new Error('The cluster is closed');
    const { serverLists, sessionTimeoutMilliseconds, ...rest } = { ...this.options, ...overrides };
    const timeouts = { sessionTimeoutMilliseconds, connectionTimeoutMilliseconds: PATIENCE_MILLISECONDS };
    const options = { ...rest, regCenter: { serverLists, namespace: this.namespace, ...timeouts } };
    const application = new Application({ folder: this.folder.path, options }, this.journal);
    this.applications.push(application);
    await application.ready;
    return application;
  }

  startMany(count: number): Promise<Application[]> {
    return Promise.all(Array.from({ length: count }, () => this.start()));
  }

  startClient(): Promise<Application> {
    return this.start({ role: 'client', jobs: {}, sessionTimeoutMilliseconds: 30_000 });
  }

  withPid(pid: number): Application {
    return this.applications.findLast((application) => application.pid === pid)!;
  }

  /** Waits until a job's shards are assigned to this many instances. */
  async spread(observer: Application, jobName: string, count: number): Promise<void> {
    await until(`${jobName} to spread over ${count} instances`, async () => {
      const { shards } = await observer.call('get', jobName);
      return new Set(shards.flatMap(({ instanceId }) => instanceId ?? [])).size === count;
    });
  }

  /** Lets that attempt of a held, stubborn or blocking job return. */
  release(jobName: string, attempt: number = 1): void {
    writeFileSync(join(this.folder.path, `release-${jobName}-${attempt}`), '');
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all(this.running.map((application) => application.kill('both')));
    await this.folder.remove();
  }
}
