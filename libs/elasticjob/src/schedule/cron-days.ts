import { FIELDS, parseField, parseValue } from './cron-field.js';

/** Whether a cron fires on a day, given its number in the month, its weekday (Sunday is 0) and the month's length. */
export type DayRule = (day: number, weekday: number, monthLength: number) => boolean;

const [SUNDAY, MONDAY, FRIDAY, SATURDAY] = [0, 1, 5, 6];

export function quartzDayRule(days: string, weekdays: string): DayRule {
  if ((days === '?') === (weekdays === '?')) {
    throw new Error('"?" must stand for either the day of the month or the day of the week, and nothing else');
  }
  return days === '?' ? quartzWeekdayRule(weekdays) : quartzMonthDayRule(days);
}

function quartzMonthDayRule(text: string): DayRule {
  const special = /^(?:L(?:-(\d+))?|(\d+)(?=W))(W)?$/.exec(text);
  if (!special) {
    const days = new Set(parseField(text, FIELDS.day, 'quartz'));
    return (day) => days.has(day);
  }
  const [, beforeLast = '0', numbered, nearestWeekday] = special;
  if (Number(beforeLast) > 30) throw new Error(`"${text}" is before the month begins; use L-30 at most`);
  const fixed = numbered === undefined ? undefined : parseValue(numbered, FIELDS.day);
  return (day, weekday, monthLength) => {
    const target = fixed ?? monthLength - Number(beforeLast);
    if (!nearestWeekday) return day === target;
    if (target < 1 || target > monthLength) return false;
    // The nearest weekday never lies in another month.
    if (weekday === MONDAY) return day === target || day === target + 1 || (target === 1 && day === 3);
    if (weekday === FRIDAY)
      return day === target || day === target - 1 || (target === monthLength && day === target - 2);
    return day === target && weekday !== SATURDAY && weekday !== SUNDAY;
  };
}

function quartzWeekdayRule(text: string): DayRule {
  const special = /^(\w+)(?:L|#(\d+))$/.exec(text);
  if (!special) {
    const weekdays = new Set(parseField(text === 'L' ? 'SAT' : text, FIELDS.quartzWeekday, 'quartz'));
    return (_day, weekday) => weekdays.has(weekday + 1);
  }
  const [, name = '', nth] = special;
  const wanted = parseValue(name, FIELDS.quartzWeekday) - 1;
  if (nth === undefined) return (day, weekday, monthLength) => weekday === wanted && day + 7 > monthLength;
  const week = parseValue(nth, { label: 'number after "#"', least: 1, most: 5 });
  return (day, weekday) => weekday === wanted && Math.ceil(day / 7) === week;
}

/** The days that the two fields name, with Sunday as 0. A field that names them all is left out. */
export function parseUnixDays(daysText: string, weekdaysText: string): { days?: Set<number>; weekdays?: Set<number> } {
  if (/^L|\dW$/.test(daysText) || /L$|#/.test(weekdaysText)) {
    throw new Error('L, W and # belong to Quartz\'s rules, which need a "?" for one of the two day fields');
  }
  const days = new Set(parseField(daysText, FIELDS.day, 'unix'));
  const weekdays = new Set(parseField(weekdaysText, FIELDS.unixWeekday, 'unix').map((weekday) => weekday % 7));
  return { days: days.size < 31 ? days : undefined, weekdays: weekdays.size < 7 ? weekdays : undefined };
}

/** When both fields name days, either one is enough. */
export function unixDayRule(daysText: string, weekdaysText: string): DayRule {
  const { days, weekdays } = parseUnixDays(daysText, weekdaysText);
  if (!days && !weekdays) return () => true;
  return (day, weekday) => days?.has(day) === true || weekdays?.has(weekday) === true;
}
