/** An instance whose clock is further than this from the cluster's takes no work. */
export const SKEW_LIMIT = 10_000;
/** A stored time this far beyond both the present and its own write came from a wrong clock. */
export const DISTRUST_LIMIT = 60_000;

/** Clocks this close disagree with the server alike. */
const ALIKE = 500;

/**
 * Cluster time less server time, from each instance's clock less the server's. Most instances together overrule the
 * server. A single one does not, unless it saw others do so: running tomorrow's work today cannot be undone.
 */
export function agreedOffset(offsets: readonly number[], previous: number): number {
  const sorted = [...offsets].sort((a, b) => a - b);
  const median = sorted[Math.floor((sorted.length - 1) / 2)];
  if (median === undefined) return previous;
  if (sorted.length === 1) return Math.abs(median - previous) <= ALIKE ? previous : 0;
  const alike = sorted.filter((offset) => Math.abs(offset - median) <= ALIKE);
  // The least that all of them agree on, so that cluster time stays put while instances come and go.
  return alike.length > sorted.length / 2 ? Math.min(Math.max(0, alike[0]!), alike.at(-1)!) : 0;
}
