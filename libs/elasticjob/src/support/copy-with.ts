/**
 * `{ ...object, ...changes }`, for code that runs for every slot or job. On Node 20 a spread that gains a key makes a
 * new hidden class each time, which takes many times as long and slows all code that reads the copy.
 */
export function copyWith<Base extends object, Changes extends object>(
  object: Base | undefined,
  changes: Changes,
): Omit<Base, keyof Changes> & Changes {
  return Object.assign({}, object, changes);
}
