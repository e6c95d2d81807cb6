import { type AliasedRawBuilder, sql } from 'kysely';
import type { Ranked, Rankings, Statistics } from '../history.js';
import { STATUS_COLUMNS } from './rollups.js';
import { SUMS, type Totals } from './schema.js';
import { ceilTo, cover, floorTo, keptSince, SPANS, type Stretch } from './spans.js';
import type { Store } from './store.js';

const MOST_BUCKETS = 200;
const RANKED = 10;

const sum = <Name extends string>(column: Name): AliasedRawBuilder<number, Name> =>
  sql<number>`SUM(${sql.ref(column)})`.as(column);

/** Reads only rollups, so its cost does not grow with the number of runs. The range widens to whole buckets. */
export async function readStatistics(
  store: Store,
  range: { from: number; to: number },
  now: number,
): Promise<Statistics> {
  const fits = (span: number): boolean =>
    range.to - range.from <= span * MOST_BUCKETS && range.from >= keptSince(span, now);
  const span = SPANS.find(fits) ?? SPANS.at(-1)!;
  const stretch = { span, from: floorTo(range.from, span), to: ceilTo(range.to, span) };
  // Nothing has run in the future, so a range that reaches the present may end on the longest span: far fewer rows.
  const ranked = stretch.to >= now ? { ...stretch, to: ceilTo(stretch.to, SPANS.at(-1)!) } : stretch;
  const [buckets, jobs, instances] = await Promise.all([
    readBuckets(store, stretch),
    readRankings(store, 'job', ranked),
    readRankings(store, 'instance', ranked),
  ]);
  return { bucketMilliseconds: span, buckets, jobs, instances };
}

async function readBuckets({ db, keys }: Store, { span, from, to }: Stretch): Promise<Statistics['buckets']> {
  const rows = await db
    .selectFrom('elasticjob_rollups')
    .select((row) => ['span_start', row.fn.max('lag_max').as('lag_max'), ...SUMS.map(sum)])
    .where('series', '=', keys.series('instance', span))
    .where('span_start', '>=', from)
    .where('span_start', '<', to)
    .groupBy('span_start')
    .execute();
  const byStart = new Map<number, Totals>(rows.map((row) => [row.span_start, row]));
  return Array.from({ length: (to - from) / span }, (_, index) => {
    const time = from + index * span;
    const totals = byStart.get(time);
    const counts = Object.entries(STATUS_COLUMNS).map(([status, column]) => [status, totals?.[column] ?? 0] as const);
    return {
      time,
      counts: Object.fromEntries(counts.filter(([, count]) => count > 0)),
      meanLagMilliseconds: totals?.runs ? totals.lag_sum / totals.runs : 0,
      maxLagMilliseconds: totals?.lag_max ?? 0,
    };
  });
}

async function readRankings({ db, keys }: Store, subject: 'job' | 'instance', whole: Stretch): Promise<Rankings> {
  const parts = cover(whole).map(({ span, from, to }) =>
    db
      .selectFrom('elasticjob_rollups')
      .where('series', '=', keys.series(subject, span))
      .where('span_start', '>=', from)
      .where('span_start', '<', to),
  );
  const figures = parts
    .map((part) =>
      part.select(['name_key', 'runs', 'duration_sum', sql<number>`failed + timed_out + lost`.as('failures')]),
    )
    .reduce((all, part) => all.unionAll(part));
  const rows = await db
    .selectFrom(figures.as('figures'))
    .select(['name_key', sum('runs'), sum('duration_sum'), sum('failures')])
    .groupBy('name_key')
    .execute();
  type Row = (typeof rows)[number];
  const top = (score: (row: Row) => number, least: number): Row[] =>
    rows
      .filter((row) => row.runs > 0 && score(row) >= least)
      .sort((a, b) => score(b) - score(a) || a.name_key - b.name_key)
      .slice(0, RANKED);
  const mostFailing = top((row) => row.failures, 1);
  const slowest = top((row) => row.duration_sum / row.runs, 0);
  const busiest = top((row) => row.runs, 0);

  // The longest spans come last and mostly hold every name that is wanted.
  const names = new Map<number, string>();
  for (const part of parts.toReversed()) {
    const unnamed = [...mostFailing, ...slowest, ...busiest]
      .map((row) => row.name_key)
      .filter((key) => !names.has(key));
    if (unnamed.length === 0) break;
    const found = await part.select(['name_key', 'name']).where('name_key', 'in', unnamed).execute();
    for (const { name_key, name } of found) names.set(name_key, name);
  }
  const ranked = ({ name_key, runs, failures, duration_sum }: Row): Ranked => ({
    name: names.get(name_key) ?? '',
    runs,
    failures,
    meanDurationMilliseconds: duration_sum / runs,
  });
  return { mostFailing: mostFailing.map(ranked), slowest: slowest.map(ranked), busiest: busiest.map(ranked) };
}
