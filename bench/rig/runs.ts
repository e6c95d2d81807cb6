import type { PackedRuns } from '../workers/protocol.js';

export interface Run {
  readonly job: number;
  readonly item: number;
  readonly fireTime: number;
  readonly began: number;
}

export function unpack(packed: PackedRuns): Run[] {
  return Array.from({ length: packed.length / 4 }, (_, index) => {
    const [job, item, fireTime, began] = packed.slice(index * 4, index * 4 + 4) as [number, number, number, number];
    return { job, item, fireTime, began };
  });
}

export function percentile(values: number[], percent: number): number {
  return Float64Array.from(values).sort()[Math.ceil((values.length * percent) / 100) - 1] ?? NaN;
}

export const median = (values: number[]): number => percentile(values, 50);
export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** The first multiple of the period that is not before this time. */
export const nextTick = (time: number, period: number = 1000): number => Math.ceil(time / period) * period;

export interface Tally {
  readonly lags: number[];
  readonly missed: number;
  readonly repeated: number;
}

/** Holds the runs whose fire time is from `from` up to, but not, `to` against the number of slots that were due. */
export function tally(runs: Run[], from: number, to: number, slots: number): Tally {
  const due = runs.filter(({ fireTime }) => fireTime >= from && fireTime < to);
  const served = new Set(due.map(({ job, item, fireTime }) => `${job} ${item} ${fireTime}`)).size;
  return { lags: due.map((run) => run.began - run.fireTime), missed: slots - served, repeated: due.length - served };
}
