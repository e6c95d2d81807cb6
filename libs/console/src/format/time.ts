// For the page and the command line alike.

/** `2027-01-04 19:30:00`, which reads the same in every language. */
export function wallTime(time: number, timeZone?: string): { clock: string; zone: string } {
  // Java's fixed offsets, such as GMT+8, are not zone names to Intl.
  const [, sign, hours, minutes = '00'] = /^(?:GMT|UTC)?([+-])(\d\d?):?(\d\d)?$/.exec(timeZone ?? '') ?? [];
  const zone = hours ? `${sign}${hours.padStart(2, '0')}:${minutes}` : timeZone;
  const [day, hour, offset = ''] = new Date(time)
    .toLocaleString('sv-SE', { timeZone: zone, timeZoneName: 'shortOffset' })
    .split(' ');
  return { clock: `${day} ${hour}`, zone: offset.replace(/^GMT(\+0)?$/, 'UTC').replace('−', '-') };
}

export function formatTime(time: number, timeZone?: string): string {
  const { clock, zone } = wallTime(time, timeZone);
  return `${clock} ${zone}`;
}

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
] as const;

export function formatDuration(milliseconds: number, { locale } = { locale: 'en' }): string {
  const [unit, size] = UNITS.find(([, each]) => milliseconds >= each) ?? ['millisecond', 1];
  const value = Math.max(0, milliseconds) / size;
  return value.toLocaleString(locale, { style: 'unit', unit, maximumFractionDigits: value < 10 ? 1 : 0 });
}
