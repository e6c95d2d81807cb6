const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** The lengths of time that rollups cover. Each divides the next, so a few spans add up to any range. */
export const SPANS: readonly number[] = [MINUTE, 10 * MINUTE, HOUR, 6 * HOUR, DAY, 5 * DAY];

export const floorTo = (time: number, span: number): number => Math.floor(time / span) * span;
export const ceilTo = (time: number, span: number): number => Math.ceil(time / span) * span;

/** The start of the oldest span that is kept. Short spans go early: they would outnumber the runs of rare jobs. */
export function keptSince(span: number, now: number): number {
  return span >= DAY ? -Infinity : floorTo(now - 1_500 * span, span);
}

export interface Stretch {
  readonly span: number;
  readonly from: number;
  readonly to: number;
}

/** Covers a range with the fewest spans. Its ends must be multiples of `span`. */
export function cover({ span, from, to }: Stretch): Stretch[] {
  const longer = SPANS[SPANS.indexOf(span) + 1];
  const middle = longer && { span: longer, from: ceilTo(from, longer), to: floorTo(to, longer) };
  if (!middle || middle.from >= middle.to) return [{ span, from, to }];
  const edges = [
    { span, from, to: middle.from },
    { span, from: middle.to, to },
  ];
  return [...edges.filter((edge) => edge.from < edge.to), ...cover(middle)];
}
