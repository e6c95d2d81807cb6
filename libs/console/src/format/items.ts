/** `0-3, 7` */
export function formatItems(items: readonly number[]): string {
  const ranges: [number, number][] = [];
  for (const item of items.toSorted((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last?.[1] === item - 1) last[1] = item;
    else ranges.push([item, item]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(', ');
}

/** Reads `0, 2-5`. Undefined when it is malformed or out of range. */
export function parseItems(typed: string, total: number): number[] | undefined {
  const items = new Set<number>();
  for (const part of typed.split(/[\s,，]+/).filter(Boolean)) {
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(part) ?? [];
    if (!(Number(first) <= Number(last) && Number(last) < total)) return undefined;
    for (let item = Number(first); item <= Number(last); item++) items.add(item);
  }
  return [...items];
}
