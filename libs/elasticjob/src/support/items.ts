/** The items of a layout: 0 to `total` - 1. */
export function allItems(total: number): number[] {
  return Array.from({ length: total }, (_, item) => item);
}

export function sortedItems(items: Iterable<number>): number[] {
  return [...new Set(items)].sort((a, b) => a - b);
}
