export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

/** A zone's offsets from UTC. Adding the offset to a time gives wall time, which Date's UTC methods then read. */
export interface TimeZone {
  offsetAt(time: number): number;
  /** The first change of offset after `from`, up to and including `to`. */
  changeBetween(from: number, to: number): number | undefined;
}

/** The offsets of one UTC day. No zone changes its clocks twice in a day. */
interface DayOffsets {
  readonly before: number;
  readonly after: number;
  readonly changeAt?: number;
}

const MOST_DAYS_REMEMBERED = 4096;

/** Asks Intl, which takes microseconds, only about days that it has not seen. */
class NamedTimeZone implements TimeZone {
  private readonly days = new Map<number, DayOffsets>();

  constructor(private readonly format: Intl.DateTimeFormat) {}

  offsetAt(time: number): number {
    const { before, after, changeAt } = this.day(Math.floor(time / DAY));
    return changeAt !== undefined && time >= changeAt ? after : before;
  }

  changeBetween(from: number, to: number): number | undefined {
    for (let day = Math.floor(from / DAY); day * DAY < to; day++) {
      const { changeAt } = this.day(day);
      if (changeAt !== undefined && changeAt > from && changeAt <= to) return changeAt;
    }
    return undefined;
  }

  private day(day: number): DayOffsets {
    const known = this.days.get(day);
    if (known) return known;
    if (this.days.size >= MOST_DAYS_REMEMBERED) this.days.clear();
    let [low, high] = [day * DAY, (day + 1) * DAY];
    const [before, after] = [this.lookUp(low), this.lookUp(high)];
    while (before !== after && high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (this.lookUp(middle) === before) low = middle;
      else high = middle;
    }
    const offsets = { before, after, changeAt: before === after ? undefined : high };
    this.days.set(day, offsets);
    return offsets;
  }

  private lookUp(time: number): number {
    const formatted = this.format.format(time);
    return parseOffset(formatted.slice(formatted.indexOf('GMT'))) ?? 0;
  }
}

function parseOffset(text: string): number | undefined {
  const match = /^(?:GMT|UTC)?([+-])(0?\d|1[0-8])(?::?([0-5]\d)(?::([0-5]\d))?)?$/i.exec(text);
  if (!match) return undefined;
  const [, sign, hours, minutes = 0, seconds = 0] = match;
  return (sign === '-' ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

/** A memo of facts that never change, bounded by the zone database. Thousands of jobs share one Intl formatter. */
const namedZones = new Map<string, TimeZone>();

/** Takes an IANA name, or an offset such as `GMT+8`. Throws an error that says what is accepted. */
export function findTimeZone(name: string): TimeZone {
  const offset = /^(UTC|GMT)$/i.test(name) ? 0 : parseOffset(name);
  if (offset !== undefined) return { offsetAt: () => offset, changeBetween: () => undefined };

  const key = name.toLowerCase();
  const zone = namedZones.get(key) ?? new NamedTimeZone(offsetFormat(name));
  namedZones.set(key, zone);
  return zone;
}

function offsetFormat(timeZone: string): Intl.DateTimeFormat {
  const accepted = 'expected an IANA name such as "Asia/Shanghai", or an offset such as "GMT+8"';
  // Intl would read CST as Chicago, though much of the world means China by it.
  if (/^(CST|IST|BST|AST)$/i.test(timeZone)) throw new Error(`several zones go by that abbreviation; ${accepted}`);
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, year: 'numeric', timeZoneName: 'longOffset' });
  } catch (cause) {
    throw new Error(accepted, { cause });
  }
}
