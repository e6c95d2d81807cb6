export { formatItems, parseItems } from '../../../src/format/items.js';
export { formatDuration, formatTime, wallTime } from '../../../src/format/time.js';

export const browserZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

export const formatSetting = (value: unknown): string =>
  value === undefined || value === null || value === ''
    ? '–'
    : typeof value === 'string'
      ? value
      : JSON.stringify(value);
