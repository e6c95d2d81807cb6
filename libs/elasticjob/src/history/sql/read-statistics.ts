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
  const [buckets, jobs, instances] = await Promise.all([
    readBuckets(store, stretch),
    readRankings(store, 'job', stretch),
    readRankings(store, 'instance', stretch),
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
      .select(['name', 'runs', 'duration_sum', sql<number>`failed + timed_out + lost`.as('failures')])
      .where('series', '=', keys.series(subject, span))
      .where('span_start', '>=', from)
      .where('span_start', '<', to),
  );
  const rows = await db
    .selectFrom(parts.reduce((all, part) => all.unionAll(part)).as('parts'))
    .select(['name', sum('runs'), sum('duration_sum'), sum('failures')])
    .groupBy('name')
    .execute();
  const all = rows
    .filter(({ runs }) => runs > 0)
    .map(({ name, runs, failures, duration_sum }) => ({
      name,
      runs,
      failures,
      meanDurationMilliseconds: duration_sum / runs,
    }));
  const top = (candidates: Ranked[], by: Exclude<keyof Ranked, 'name'>): Ranked[] =>
    candidates.toSorted((a, b) => b[by] - a[by] || (a.name < b.name ? -1 : 1)).slice(0, RANKED);
  const failing = all.filter(({ failures }) => failures > 0);
  return {
    mostFailing: top(failing, 'failures'),
    slowest: top(all, 'meanDurationMilliseconds'),
    busiest: top(all, 'runs'),
  };
}
