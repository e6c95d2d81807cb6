/** Whether two values would be stored alike. Key order and keys that hold undefined do not count. */
export function sameJson(left: unknown, right: unknown): boolean {
  if (left === right) return true;
  if (typeof left !== 'object' || typeof right !== 'object' || !left || !right) return false;
  const [a, b] = [left as Record<string, unknown>, right as Record<string, unknown>];
  // Node's isDeepStrictEqual compares prototypes, which differ between the realms that Jest makes.
  for (const key of Object.keys(a)) if (a[key] !== b[key] && !sameJson(a[key], b[key])) return false;
  for (const key of Object.keys(b)) if (!(key in a) && b[key] !== undefined) return false;
  return true;
}
