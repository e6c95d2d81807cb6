export interface CronField {
  readonly label: string;
  readonly least: number;
  readonly most: number;
  /** The names of the values from `least` up. */
  readonly names?: readonly string[];
}

export const WEEKDAY_NAMES = ['SUN', 'MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT'] as const;
const MONTH_NAMES = ['JAN', 'FEB', 'MAR', 'APR', 'MAY', 'JUN', 'JUL', 'AUG', 'SEP', 'OCT', 'NOV', 'DEC'] as const;

export const FIELDS = {
  second: { label: 'second', least: 0, most: 59 },
  minute: { label: 'minute', least: 0, most: 59 },
  hour: { label: 'hour', least: 0, most: 23 },
  day: { label: 'day of the month', least: 1, most: 31 },
  month: { label: 'month', least: 1, most: 12, names: MONTH_NAMES },
  quartzWeekday: { label: 'day of the week', least: 1, most: 7, names: WEEKDAY_NAMES },
  unixWeekday: { label: 'day of the week', least: 0, most: 7, names: WEEKDAY_NAMES },
  year: { label: 'year', least: 1970, most: 2199 },
} as const satisfies Record<string, CronField>;

export type CronDialect = 'quartz' | 'unix';

/** One number or name. */
export function parseValue(text: string, { label, least, most, names }: CronField): number {
  const value = /^\d+$/.test(text) ? Number(text) : least + (names?.indexOf(text) ?? -1);
  if (value >= least && value <= most) return value;
  const orNames = names ? ` or ${names[0]} to ${names.at(-1)}` : '';
  throw new Error(`the ${label} is "${text}", but must be ${least} to ${most}${orNames}`);
}

/** A list of values, ranges and steps, as ascending numbers. */
export function parseField(text: string, field: CronField, dialect: CronDialect): number[] {
  const values = new Set(text.split(',').flatMap((part) => parsePart(part, field, dialect)));
  return [...values].sort((a, b) => a - b);
}

function parsePart(part: string, field: CronField, dialect: CronDialect): number[] {
  const { label, least, most } = field;
  // Quartz reads `/5` as `*/5`.
  const match = /^(?:\*|(\w+)(?:-(\w+))?|(?=\/))(?:\/(\d+))?$/.exec(part);
  if (!match) throw new Error(`the ${label} is "${part}", but must be *, a value, a range (1-5) or a step (0/5)`);
  const [, from, to, stepText] = match;

  const step = Number(stepText ?? 1);
  if (step === 0 || (dialect === 'quartz' && step > most)) {
    throw new Error(`the step of the ${label} is ${step}, but must be 1 to ${most}`);
  }
  const first = from === undefined ? least : parseValue(from, field);
  let last = to !== undefined ? parseValue(to, field) : from === undefined || stepText ? most : first;
  if (field === FIELDS.unixWeekday && to === 'SUN' && first > 0) last = 7;

  const size = most - least + 1;
  if (last < first) {
    if (dialect === 'unix' || field === FIELDS.year) {
      throw new Error(`the ${label} range "${part}" runs backwards; put the lower value first`);
    }
    last += size;
  }
  const count = Math.floor((last - first) / step) + 1;
  return Array.from({ length: count }, (_, index) => least + ((first - least + index * step) % size));
}
