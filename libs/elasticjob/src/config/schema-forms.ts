import { z } from 'zod';
import { squash } from './plain-values.js';

export type Schema = z.core.$ZodType;

/** Java's names for our options, without case or separators. */
const ALIASES: ReadonlyMap<string, string> = new Map([
  ['jobshardingstrategytype', 'strategy'],
  ['jobshardingstrategyclass', 'strategy'],
  ['jobname', 'name'],
]);

/** The forms of input that a schema accepts, seen through its wrappers and unions. */
export function formsOf(schema: Schema): Schema[] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if (def.type === 'union') return def.options.flatMap(formsOf);
  if (def.type === 'pipe') return formsOf(def.in._zod.def.type === 'transform' ? def.out : def.in);
  return 'innerType' in def ? formsOf(def.innerType) : [schema];
}

/** Asked for several times for each job. */
const knownOptions = new WeakMap<Schema, ReadonlyMap<string, Schema>>();

/** The options of every object that a schema accepts. */
export function optionsOf(schema: Schema): ReadonlyMap<string, Schema> {
  const known = knownOptions.get(schema);
  if (known) return known;
  const options = new Map<string, Schema>();
  knownOptions.set(schema, options);
  for (const form of formsOf(schema)) {
    if (!(form instanceof z.ZodObject)) continue;
    for (const [key, option] of Object.entries<Schema>(form.shape)) {
      const other = options.get(key);
      options.set(key, other ? z.union([other, option]) : option);
    }
  }
  return options;
}

/** The canonical name of an option, however its key is spelled. */
export function findOption(options: ReadonlyMap<string, Schema>, key: string): string | undefined {
  if (options.has(key)) return key;
  const spelled = squash(key);
  const wanted = [spelled, ALIASES.get(spelled)];
  return [...options.keys()].find((name) => wanted.includes(squash(name)));
}

/** The schema of the elements, if a list is accepted. */
export function elementOf(schema: Schema): Schema | undefined {
  return formsOf(schema).find((form) => form instanceof z.ZodArray)?.element;
}

/** The schema of the values, if keys of the user's choice are accepted. */
export function valueOf(schema: Schema): Schema | undefined {
  return formsOf(schema).find((form) => form instanceof z.ZodRecord)?.valueType;
}

export function accepts(schema: Schema, type: z.core.$ZodTypeDef['type']): boolean {
  return formsOf(schema).some((form) => form._zod.def.type === type);
}
