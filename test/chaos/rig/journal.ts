import { appendFileSync, closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { until } from './until.js';

/** A handler's evidence, an event of the product, a log line, or what the test did. */
export interface Entry {
  readonly type: string;
  readonly pid: number;
  readonly time: number;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  readonly [field: string]: any;
}

/** The one file that every process of a cluster appends to. Its order is the order in which things happened. */
export class Journal {
  private readonly entries: Entry[] = [];
  private offset = 0;

  constructor(readonly path: string) {
    appendFileSync(path, '');
  }

  add(type: string, detail: object): void {
    appendFileSync(this.path, `${JSON.stringify({ type, time: Date.now(), ...detail })}\n`);
  }

  read(): readonly Entry[] {
    const file = openSync(this.path, 'r');
    const unread = Buffer.alloc(fstatSync(file).size - this.offset);
    readSync(file, unread, 0, unread.length, this.offset);
    closeSync(file);
    const whole = unread.subarray(0, unread.lastIndexOf('\n') + 1);
    this.offset += whole.length;
    for (const line of whole.toString().split('\n')) if (line) this.entries.push(JSON.parse(line));
    return this.entries;
  }

  /** The entries of a type that have these fields. A function is a test of its field. */
  all(type: string, fields: Record<string, unknown> = {}): Entry[] {
    const wanted = Object.entries({ type, ...fields });
    return this.read().filter((entry) =>
      wanted.every(([key, value]) => (typeof value === 'function' ? value(entry[key]) : entry[key] === value)),
    );
  }

  /** The first such entry, past or future. */
  seen(type: string, fields: Record<string, unknown> = {}): Promise<Entry> {
    return until(`"${type}" with ${JSON.stringify(fields)}`, () => this.all(type, fields)[0]);
  }
}
