/** An instance whose clock is further than this from the cluster's takes no work. */
export const SKEW_LIMIT = 10_000;
/** A stored time this far beyond both the present and its own write came from a wrong clock. */
export const DISTRUST_LIMIT = 60_000;

/** Clocks this close disagree with the server alike. */
const ALIKE = 1000;

/**
 * Cluster time less server time, from each instance's clock less the server's. Most instances together overrule the
 * server. A single one does not, beyond the limit, unless it saw others do so: running tomorrow's work today cannot
 * be undone.
 */
export function agreedOffset(offsets: readonly number[], previous: number): number {
  const sorted = [...offsets].sort((a, b) => a - b);
  const median = sorted[Math.floor((sorted.length - 1) / 2)];
  if (median === undefined) return previous;
  const alike = sorted.filter((offset) => Math.abs(offset - median) <= ALIKE).length;
  if (alike >= 2 && alike > sorted.length / 2) return median;
  const nearest = sorted.reduce((best, offset) => (Math.abs(offset) < Math.abs(best) ? offset : best));
  if (Math.abs(nearest) <= SKEW_LIMIT) return nearest;
  return sorted.length === 1 && Math.abs(nearest - previous) <= SKEW_LIMIT ? nearest : 0;
}
