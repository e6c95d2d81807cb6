import { z } from 'zod';
import { deepMerge, flatten, isPlainObject, type PlainObject } from './plain-values.js';
import { accepts, elementOf, findOption, formsOf, optionsOf, type Schema, valueOf } from './schema-forms.js';

const LONGEST_OPTION_NAME = 64;
const booleanText = z.stringbool();

/**
 * Rewrites options as people write them into the form that a schema expects: kebab, snake and dotted keys, numbers and
 * booleans as text, comma-separated lists, blanks for "not set". The schema says where that applies, so the names of
 * jobs, props and labels stay as they are. What does not fit is left for the schema to refuse.
 */
export function relax(schema: Schema, value: unknown): unknown {
  if (value === null || value === undefined) return undefined;
  if (isPlainObject(value)) return relaxObject(schema, value);
  if (Array.isArray(value)) return relaxList(schema, value);
  if (typeof value === 'string') return relaxText(schema, value);
  if (typeof value !== 'number' && typeof value !== 'boolean') return value;
  if (accepts(schema, typeof value)) return value;
  return accepts(schema, 'string') ? String(value) : elementOf(schema) ? relaxList(schema, [value]) : value;
}

function relaxText(schema: Schema, value: string): unknown {
  const trimmed = value.trim();
  if (accepts(schema, 'string')) {
    const blankIsUnset = trimmed === '' && !z.safeParse(schema, value).success;
    return blankIsUnset ? undefined : value;
  }
  if (trimmed === '') return undefined;
  if (accepts(schema, 'number') && /^[-+]?\d+(\.\d+)?$/.test(trimmed)) return Number(trimmed);
  for (const form of formsOf(schema)) {
    const choices = [...(form._zod.values ?? [])];
    const choice = choices.find((each) => String(each).toLowerCase() === trimmed.toLowerCase());
    if (choice !== undefined) return choice;
  }
  if (accepts(schema, 'boolean')) return booleanText.safeParse(trimmed).data ?? value;
  const parts = value.split(',').map((part) => part.trim());
  return elementOf(schema) ? relaxList(schema, parts.filter(Boolean)) : value;
}

function relaxList(schema: Schema, values: unknown[]): unknown[] {
  const element = elementOf(schema);
  return element ? values.map((value) => relax(element, value)) : values;
}

function relaxObject(schema: Schema, object: PlainObject): unknown {
  const options = optionsOf(schema);
  if (options.size > 0) return relaxSection(options, object);
  const valueSchema = valueOf(schema);
  if (valueSchema) return relaxMap(valueSchema, object);
  if (!elementOf(schema)) return object;
  // `list[0].key` and `LIST_0_KEY` arrive as numbered keys. Any other object stands for a list of one.
  if (!Object.keys(object).every((key) => /^\d+($|\.)/.test(key))) return relaxList(schema, [object]);
  const byIndex = gather(Object.entries(object).map(([key, value]) => nestAfter(key, key.indexOf('.'), value)));
  return relaxList(schema, Object.values(byIndex));
}

function relaxSection(options: ReadonlyMap<string, Schema>, object: PlainObject): PlainObject {
  const named = Object.entries(object).map(([key, value]): Entry => splitOption(options, key, value) ?? [key, value]);
  // Gathered first, since the dotted keys of one list are whole only together.
  return gather(
    Object.entries(gather(named)).map(([key, value]) => {
      const option = options.get(key);
      return [key, option ? relax(option, value) : value];
    }),
  );
}

/** Finds the option that a key begins with, and nests the rest of a dotted key under it. */
function splitOption(options: ReadonlyMap<string, Schema>, key: string, value: unknown): Entry | undefined {
  const whole = findOption(options, key);
  if (whole) return [whole, value];
  for (const { index } of key.slice(0, LONGEST_OPTION_NAME).matchAll(/[.[]/g)) {
    const name = findOption(options, key.slice(0, index));
    if (name) return [name, { [key.slice(index).replace(/^\.|^\[(\d+)\]/, '$1')]: value }];
  }
  return undefined;
}

function relaxMap(valueSchema: Schema, object: PlainObject): PlainObject {
  const options = optionsOf(valueSchema);
  const entries =
    options.size === 0
      ? flatten(object)
      : Object.entries(gather(Object.entries(object).map(([key, value]) => splitName(options, key, value))));
  // Spring puts brackets around a key that has dots of its own.
  return gather(entries.map(([key, value]) => [key.replace(/^\[(.+)\]$/, '$1'), relax(valueSchema, value)]));
}

/** Tells `billing.daily: { cron }`, a name with a dot, from `billing.cron: ...`, a name and an option. */
function splitName(options: ReadonlyMap<string, Schema>, key: string, value: unknown): Entry {
  const holdsOptions = isPlainObject(value) && Object.keys(value).every((inner) => splitOption(options, inner, value));
  if (holdsOptions) return [key, value];
  const dots = [...key.matchAll(/\.(?![^[]*\])/g)].map(({ index }) => index);
  const beforeOption = dots.find((index) => splitOption(options, key.slice(index + 1), value));
  return nestAfter(key, beforeOption ?? (isPlainObject(value) || value === null ? -1 : (dots.at(-1) ?? -1)), value);
}

type Entry = [key: string, value: unknown];

function nestAfter(key: string, dot: number, value: unknown): Entry {
  return dot < 0 ? [key, value] : [key.slice(0, dot), { [key.slice(dot + 1)]: value }];
}

/** Builds an object from entries, merging those that share a key. */
function gather(entries: Entry[]): PlainObject {
  const gathered = new Map<string, unknown>();
  for (const [key, value] of entries) if (value !== undefined) gathered.set(key, deepMerge(gathered.get(key), value));
  return Object.fromEntries(gathered);
}
