import { mkdirSync, writeFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { OUTPUT_FOLDER } from './systems.js';

export type Figures = Record<string, number>;

/** One measurement under a time limit. */
export interface Task {
  readonly signal: AbortSignal;
  /** Filled in as they are known, so that a failure keeps those before it. */
  readonly figures: Figures;
  secondsLeft(): number;
  sleep(milliseconds: number): Promise<void>;
  defer(cleanUp: () => Promise<unknown>): void;
}

/** Runs tasks one after another, and saves the results after each. A task that fails or hangs costs only its own. */
export class Results {
  readonly figures: Record<string, Figures> = {};
  readonly failures: Record<string, string> = {};
  readonly file: string;
  private readonly deadline: number;

  constructor(
    name: string,
    private readonly options: object,
    minutes: number,
  ) {
    this.file = `${OUTPUT_FOLDER}/${name}.json`;
    // Counted from the start of the process, with time in hand to clean up.
    this.deadline = minutes * 60_000 - 10_000;
  }

  async measure(name: string, limitSeconds: number, work: (task: Task) => Promise<void>): Promise<void> {
    const began = performance.now();
    const limit = Math.floor(Math.min(limitSeconds * 1000, this.deadline - began));
    const stop = new AbortController();
    const cleanUps: (() => Promise<unknown>)[] = [];
    const task: Task = {
      signal: stop.signal,
      figures: {},
      secondsLeft: () => (began + limit - performance.now()) / 1000,
      sleep: (milliseconds) => sleep(Math.max(0, milliseconds), undefined, { signal: stop.signal }),
      defer: (cleanUp) => void cleanUps.unshift(cleanUp),
    };
    try {
      if (limit <= 0) throw new Error('No time was left for it');
      const timeUp = task.sleep(limit).then(() => Promise.reject(new Error(`Not done in ${limit / 1000} s`)));
      await Promise.race([work(task), timeUp]);
    } catch (error) {
      this.failures[name] = error instanceof Error ? error.message : String(error);
    }
    stop.abort();
    this.figures[name] = { ...task.figures };
    for (const cleanUp of cleanUps) await Promise.race([cleanUp().catch(console.error), sleep(3000)]);
    const shown = Object.entries(this.figures[name]).map(([key, value]) => `${key} ${format(value)}`);
    if (name in this.failures) shown.push(`FAILED: ${this.failures[name]}`);
    console.log(`${name} (${Math.round((performance.now() - began) / 1000)} s): ${shown.join(', ')}`);
    this.save();
  }

  save(more: object = {}): void {
    const machine = { cpu: cpus()[0]?.model, cores: cpus().length, bytes: totalmem(), node: process.version };
    const { options, figures, failures } = this;
    mkdirSync(OUTPUT_FOLDER, { recursive: true });
    writeFileSync(
      this.file,
      JSON.stringify({ date: new Date(), machine, options, figures, failures, ...more }, null, 2),
    );
  }
}

export function format(value: number | undefined): string {
  if (value === undefined || Number.isNaN(value)) return '-';
  return value.toLocaleString(
    'en',
    Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}

/** Text to the left in the first column, and to the right in the others. */
export function printTable(rows: string[][]): void {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const pad = (cell: string, column: number): string => cell[column === 0 ? 'padEnd' : 'padStart'](width(column));
  console.log(`\n${rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n')}\n`);
}
