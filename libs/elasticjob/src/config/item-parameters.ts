import { LIMITS } from '../support/limits.js';

const FORM = 'Write item=value pairs separated by commas, such as "0=A,1=B", or give a list';

/** Item parameters in any accepted form, by item number. Throws an error that says what is wrong. */
export function parseItemParameters(
  given: string | readonly string[] | Record<string, string>,
): Record<string, string> {
  const parameters: Record<string, string> = {};
  for (const [key, value] of typeof given === 'string' ? splitPairs(given) : Object.entries(given)) {
    if (!/^\d+$/.test(key)) throw new Error(`"${key.slice(0, 40)}" is not an item number. ${FORM}`);
    const item = Number(key);
    if (item >= LIMITS.shards)
      throw new Error(`item ${item} is out of range. Items run from 0 to ${LIMITS.shards - 1}`);
    if (item in parameters) throw new Error(`item ${item} is given twice. Give each item once`);
    parameters[item] = value;
  }
  return parameters;
}

function splitPairs(text: string): [string, string][] {
  const entries = text.split(',').filter((entry) => entry.trim() !== '');
  return entries.map((entry) => {
    const shown = JSON.stringify(entry.trim().slice(0, 60));
    // A full-width comma inside a value is ordinary Chinese text. Before the next item, or last, it is a slip.
    if (/[，、]\s*(\d+\s*[=＝]|$)/.test(entry)) {
      throw new Error(`${shown} has a full-width comma. Separate the items with ","`);
    }
    if (/^\s*\d+\s*＝/.test(entry)) throw new Error(`${shown} has a full-width equals sign. Use "="`);
    const [item = '', value, ...more] = entry.split('=').map((part) => part.trim());
    if (!value) throw new Error(`${shown} is not a pair. ${FORM}`);
    if (more.length > 0) throw new Error(`${shown} has more than one "=". ${FORM} if a value contains "=" or ","`);
    return [item, value];
  });
}
