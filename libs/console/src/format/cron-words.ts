import cronstrue from 'cronstrue';

/** The expression itself when it has no description. */
export function cronInWords(cron: string, locale = 'en'): string {
  // With a `?`, Quartz's rules apply, and Sunday is 1.
  const dayOfWeekStartIndexZero = !cron.includes('?');
  try {
    return cronstrue.toString(cron, { locale, use24HourTimeFormat: true, dayOfWeekStartIndexZero });
  } catch {
    return cron;
  }
}
