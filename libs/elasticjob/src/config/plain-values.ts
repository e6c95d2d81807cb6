export type PlainObject = Record<string, unknown>;

/** True for an object literal, also one from another realm (as under Jest); false for an instance of a class. */
export function isPlainObject(value: unknown): value is PlainObject {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** A name without case or separators, under which its kebab, camel and snake forms are equal. */
export function squash(name: string): string {
  return name.toLowerCase().replace(/[-_.\s]/g, '');
}

/** Merges plain objects at every depth; anything else is replaced, unless by undefined. */
export function deepMerge(base: unknown, over: unknown): unknown {
  if (!isPlainObject(base) || !isPlainObject(over)) return over === undefined ? base : over;
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(over)) merged.set(key, deepMerge(merged.get(key), value));
  return Object.fromEntries(merged);
}

/** Nested objects as dotted keys. */
export function flatten(object: PlainObject, prefix: string = ''): [string, unknown][] {
  return Object.entries(object).flatMap(([key, value]): [string, unknown][] =>
    isPlainObject(value) ? flatten(value, `${prefix}${key}.`) : [[prefix + key, value]],
  );
}

/** A copy with sorted keys and no undefined, so that equal values give equal JSON. */
export function canonicalJson<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(canonicalJson) as Value;
  if (!isPlainObject(value)) return value;
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return Object.fromEntries(keys.sort().map((key) => [key, canonicalJson(value[key])])) as Value;
}
