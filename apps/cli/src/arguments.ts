import { InvalidArgumentError } from 'commander';
import { parseItems } from '../../../libs/console/src/format/items.js';
import { LIMITS } from '../../../libs/elasticjob/src/support/limits.js';

/** The options that every command takes. */
export interface GlobalOptions {
  readonly config?: string;
  readonly serverLists?: string;
  readonly namespace?: string;
  readonly environment?: string;
  readonly json?: boolean;
}

export function wholeNumber(least: number, most: number): (typed: string) => number {
  return (typed) => {
    if (/^\d+$/.test(typed) && Number(typed) >= least && Number(typed) <= most) return Number(typed);
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };
}

export function itemList(typed: string): number[] {
  const items = parseItems(typed, LIMITS.shards);
  if (!items?.length) throw new InvalidArgumentError(`Expected shards below ${LIMITS.shards}, such as 0,2-5.`);
  return items;
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)$/;

/** A time with no offset is refused: the job's zone, this machine's and UTC would all be plausible. */
export function instant(typed: string): Date {
  const day = ISO_TIME.exec(typed)?.[1];
  const time = new Date(typed);
  // `Date` would take 30 February for a day in March.
  if (day && !Number.isNaN(time.getTime()) && new Date(day).toISOString().startsWith(day)) return time;
  throw new InvalidArgumentError(
    'Expected a time with its offset, such as 2027-01-31T02:00+08:00 or 2027-01-31T02:00Z.',
  );
}
