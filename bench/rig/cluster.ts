import { randomUUID } from 'node:crypto';
import { NestFactory } from '@nestjs/core';
import { ElasticJobModule, ElasticJobService } from 'nestjs-elasticjob';
import { now, type PackedRuns, type Workload } from '../workers/protocol.js';
import { type Run, unpack } from './runs.js';
import type { System } from './systems.js';
import type { Task } from './task.js';
import { WorkerProcess } from './worker-process.js';

/** The workers of one system in a namespace of their own. None outlives the task. */
export class Cluster {
  readonly namespace: string = `bench-${randomUUID().slice(0, 8)}`;
  readonly workers: WorkerProcess[] = [];
  private readonly runsOfStopped: PackedRuns[] = [];

  constructor(
    private readonly task: Task,
    private readonly system: System,
    private readonly workload: Workload,
  ) {
    task.defer(() => this.kill());
  }

  /** Starts workers together. Resolves to the milliseconds until the last has its jobs scheduled. */
  async add(processes: number = 3): Promise<number> {
    this.task.signal.throwIfAborted();
    const { command, server, settings } = this.system;
    const plan = { ...this.workload, ...settings, server, namespace: this.namespace, processes };
    const began = now();
    const added = Array.from({ length: processes }, (_, index) => new WorkerProcess(command, { ...plan, index }));
    this.workers.push(...added);
    return Math.max(...(await Promise.all(added.map(({ ready }) => ready)))) - began;
  }

  /** Every run since the last call. */
  async takeRuns(): Promise<Run[]> {
    const packed = await Promise.all(this.workers.map((worker) => worker.ask<PackedRuns>('runs')));
    return [...this.runsOfStopped.splice(0), ...packed].flatMap(unpack);
  }

  /** An orderly shutdown. */
  async stop(workers: WorkerProcess[] = [...this.workers]): Promise<void> {
    this.runsOfStopped.push(...(await Promise.all(workers.map((worker) => worker.ask<PackedRuns>('stop')))));
    await Promise.all(workers.map(({ ended }) => ended));
    await this.kill(workers);
  }

  async kill(workers: WorkerProcess[] = [...this.workers]): Promise<void> {
    this.workers.splice(0, Infinity, ...this.workers.filter((worker) => !workers.includes(worker)));
    await Promise.all(workers.map((worker) => worker.kill()));
  }

  /** As quickly as the system allows. */
  end(): Promise<void> {
    return this.system.profiled ? this.stop() : this.kill();
  }

  /** Operates our jobs from this process. */
  async client(serverLists: string = this.system.server): Promise<ElasticJobService> {
    const regCenter = { serverLists, namespace: this.namespace };
    const module = ElasticJobModule.forRoot({ regCenter, role: 'client' });
    const app = await NestFactory.createApplicationContext(module, { logger: ['error'] });
    this.task.defer(() => app.close());
    return app.get(ElasticJobService);
  }
}
