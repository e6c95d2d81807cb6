// One ZooKeeper and one JVM for a file of tests, and a fresh namespace for each.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, beforeEach, expect } from '@jest/globals';
import { type JobOptions, resolveJob } from '../../libs/elasticjob/src/config/job-options.js';
import { type ElasticJobModuleOptions, resolveModuleOptions } from '../../libs/elasticjob/src/config/module-options.js';
import type { RunHandler } from '../../libs/elasticjob/src/execution/job-handler.js';
import type { ShardingContext } from '../../libs/elasticjob/src/execution/sharding-context.js';
import type { JobOperations } from '../../libs/elasticjob/src/operations/job-operations.js';
import type { Session } from '../../libs/elasticjob/src/registry/registry.js';
import { assemble, type Runtime } from '../../libs/elasticjob/src/runtime/assemble.js';
import type { JobDefinition } from '../../libs/elasticjob/src/runtime/job-definition.js';
import { startZooKeeper, type ZooKeeperServer } from '../support/servers.js';
import { JavaProcess, type JavaRegistry } from './java-process.js';

export const EVERY_SECOND = '* * * * * ?';
export const NEVER = '0 0 0 1 1 ? 2099';

export interface NodeRun {
  readonly context: ShardingContext;
  readonly start: number;
  end?: number;
}

/** Repeats the check until it passes. Java's tools offer nothing to wait on. */
export async function eventually(check: () => unknown): Promise<void> {
  for (const deadline = performance.now() + 40_000; ; await sleep(50)) {
    try {
      return void (await check());
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
  }
}

export class Shop {
  java!: JavaProcess;
  registry!: JavaRegistry;
  operations!: JobOperations;
  session!: Session;
  runs: NodeRun[] = [];
  logs: string[] = [];
  private zooKeeper!: ZooKeeperServer;
  private cleanUps: (() => unknown)[] = [];
  private failures: string[] = [];
  private namespaces = 0;

  /** Call at the top of a spec file. */
  static open(digest?: string): Shop {
    const shop = new Shop();
    beforeAll(async () => {
      [shop.zooKeeper, shop.java] = await Promise.all([startZooKeeper(), JavaProcess.start()]);
    }, 600_000);
    beforeEach(() => shop.begin(digest));
    afterEach(() => shop.end());
    afterAll(async () => {
      await shop.java?.kill();
      await shop.zooKeeper?.stop();
    });
    return shop;
  }

  job(name: string, options: JobOptions, handler?: RunHandler): JobDefinition {
    const run: RunHandler = async (context, control) => {
      const noted: NodeRun = { context, start: Date.now() };
      this.runs.push(noted);
      await handler?.(context, control);
      noted.end = Date.now();
    };
    return { ...resolveJob(name, options), listeners: [], typeName: 'TestJob', run };
  }

  /** Starts an instance of ours. */
  async node(jobs: JobDefinition[], options: Partial<ElasticJobModuleOptions> = {}): Promise<Runtime> {
    const runtime = await this.assemble(options);
    await runtime.openDumpPort();
    await runtime.engine.start({ jobs, handlers: [], strategies: new Map() });
    return runtime;
  }

  /** A JVM for a test that ends it. */
  async anotherJava(sessionTimeoutMilliseconds?: number): Promise<JavaProcess> {
    const java = await JavaProcess.start();
    this.afterwards(() => java.kill());
    await java.connect({ ...this.registry, ...(sessionTimeoutMilliseconds && { sessionTimeoutMilliseconds }) });
    return java;
  }

  /** Clean-ups run last first. */
  afterwards(cleanUp: () => unknown): void {
    this.cleanUps.unshift(cleanUp);
  }

  /** Waits until Java's tools give the job this status. */
  shownAs(job: string, status: string): Promise<void> {
    return eventually(async () => expect(await this.java.call('jobs.getJobBriefInfo', job)).toMatchObject({ status }));
  }

  async assemble(options: Partial<ElasticJobModuleOptions>): Promise<Runtime> {
    const log = (line: string): void => void this.logs.push(line);
    const resolved = resolveModuleOptions({ regCenter: this.registry, ...options });
    const runtime = await assemble(resolved, { logger: { debug: log, log, warn: log, error: log } });
    runtime.events.events$.subscribe((event) => {
      if (event.type === 'problem' && event.kind === 'coordination-failed') this.failures.push(event.message);
    });
    this.afterwards(() => runtime.close());
    return runtime;
  }

  private async begin(digest: string | undefined): Promise<void> {
    this.registry = { serverLists: this.zooKeeper.address, namespace: `shop-${this.namespaces++}`, digest };
    [this.runs, this.logs, this.failures] = [[], [], []];
    const { engine } = await this.assemble({});
    this.operations = engine.operations;
    this.session = await engine.session();
    await this.java.connect(this.registry);
  }

  private async end(): Promise<void> {
    for (const cleanUp of this.cleanUps.splice(0)) await cleanUp();
    expect(this.failures).toEqual([]);
  }
}
