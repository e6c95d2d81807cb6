import { hash } from 'node:crypto';
import type { EventQuery, HistoryQuery } from '../history.js';
import { EVENT_KEYS, RUN_KEYS } from './schema.js';

const REMEMBERED_PARTS = 50_000;

/**
 * Every combination of filters has a column of its own, indexed together with the time, whose value is the sum of
 * the hashes of what the filters match. So each query is one equality on one narrow index. It reads no row that it does
 * not return, however the filters are correlated, and leaves the database's planner no choice to get wrong.
 * The hashes are part of the stored format.
 */
export class FilterKeys {
  private readonly parts = new Map<string, Map<string | number, number>>();

  constructor(private readonly namespace: string) {}

  /** The column for these filters, and its value. */
  run(
    { jobName, shardingItem, instanceId }: HistoryQuery,
    status: string,
  ): { column: (typeof RUN_KEYS)[number]; value: number } {
    const index =
      (jobName === undefined ? 0 : 1) + (shardingItem === undefined ? 0 : 2) + (instanceId === undefined ? 0 : 4);
    const column = RUN_KEYS[index]!;
    return { column, value: this.ofRun(status, jobName ?? '', shardingItem ?? 0, instanceId ?? '')[column] };
  }

  ofRun(
    status: string,
    jobName: string,
    shardingItem: number,
    instanceId: string,
  ): Record<(typeof RUN_KEYS)[number], number> {
    const base = this.part('status', status);
    const job = this.part('job', jobName);
    const item = this.part('item', shardingItem);
    const instance = this.part('instance', instanceId);
    return {
      by_status: base,
      by_job: base + job,
      by_item: base + item,
      by_job_item: base + job + item,
      by_instance: base + instance,
      by_job_instance: base + job + instance,
      by_item_instance: base + item + instance,
      by_job_item_instance: base + job + item + instance,
    };
  }

  event({ jobName, type }: EventQuery): { column: (typeof EVENT_KEYS)[number]; value: number } {
    const column = EVENT_KEYS[(jobName === undefined ? 0 : 1) + (type === undefined ? 0 : 2)]!;
    return { column, value: this.ofEvent(jobName ?? '', type ?? '')[column] };
  }

  ofEvent(jobName: string, eventType: string): Record<(typeof EVENT_KEYS)[number], number> {
    const base = this.part('events', '');
    const job = this.part('job', jobName);
    const type = this.part('type', eventType);
    return { by_namespace: base, by_job: base + job, by_type: base + type, by_job_type: base + job + type };
  }

  series(subject: 'job' | 'instance', spanMilliseconds: number): number {
    return this.part(`${subject} rollup`, spanMilliseconds);
  }

  name(subject: 'job' | 'instance', name: string): number {
    return this.part(subject, name);
  }

  /** 48 bits, so that sums stay exact. */
  private part(field: string, value: string | number): number {
    let known = this.parts.get(field);
    if (!known || known.size > REMEMBERED_PARTS) this.parts.set(field, (known = new Map<string | number, number>()));
    let part = known.get(value);
    if (part === undefined) {
      part = hash('sha256', `${this.namespace}\0${field}\0${value}`, 'buffer').readUIntBE(0, 6);
      known.set(value, part);
    }
    return part;
  }
}
