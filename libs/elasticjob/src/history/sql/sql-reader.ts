import { type SelectQueryBuilder, sql } from 'kysely';
import type { Clock } from '../../support/clock.js';
import { describeError } from '../../support/describe-error.js';
import { ElasticJobError } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import type { EventQuery, EventRow, HistoryQuery, HistoryReader, HistoryRow, Page, Statistics } from '../history.js';
import { text } from './column-values.js';
import { checkTimes, checkWhole, Paging } from './paging.js';
import type { Prepared } from './prepared.js';
import { readStatistics } from './read-statistics.js';
import { STATUS_COLUMNS } from './rollups.js';
import { fromRunRow, LISTED_COLUMNS, type ListedRow } from './run-row.js';
import type { Tables } from './schema.js';
import { DAY } from './spans.js';
import type { Store } from './store.js';

export const RUN_STATUSES: readonly string[] = ['running', ...Object.keys(STATUS_COLUMNS)];

const LONGEST_STATISTICS_DAYS = 3_660;

export class SqlReader implements HistoryReader {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly whenReady: Prepared,
  ) {}

  async runs(query: HistoryQuery): Promise<Page<HistoryRow>> {
    const paging = new Paging(query, 'started_at');
    checkWhole('shardingItem', query.shardingItem, 0, LIMITS.shards);
    if (query.status !== undefined && !RUN_STATUSES.includes(query.status)) {
      throw new ElasticJobError('INVALID_ARGUMENT', `"status" must be one of ${RUN_STATUSES.join(', ')}`);
    }
    return paging.page(await this.read(() => selectRuns(this.store, query, paging).execute()), fromRunRow);
  }

  async run(id: string): Promise<(HistoryRow & { readonly log?: string }) | undefined> {
    const select = this.store.db
      .selectFrom('elasticjob_runs')
      .select([...LISTED_COLUMNS, 'log'])
      .where('id', '=', text(id, 65))
      .where('namespace', '=', this.store.namespace);
    const row = await this.read(() => select.executeTakeFirst());
    return row && { ...fromRunRow(row), ...(row.log !== null && { log: row.log }) };
  }

  async events(query: EventQuery): Promise<Page<EventRow>> {
    const paging = new Paging(query, 'happened_at');
    const { column, value } = this.store.keys.event(query);
    const select = paging.window(this.store.db.selectFrom('elasticjob_events').selectAll().where(column, '=', value));
    return paging.page(await this.read(() => select.execute()), (row) => ({
      id: row.id,
      time: row.happened_at,
      type: row.type,
      instanceId: row.instance_id,
      ...(row.job_name !== null && { jobName: row.job_name }),
      ...(row.actor !== null && { actor: row.actor }),
      message: row.message,
    }));
  }

  async statistics(range: { from: number; to: number }): Promise<Statistics> {
    checkTimes(range);
    if (!(range.to > range.from && range.to - range.from <= LONGEST_STATISTICS_DAYS * DAY)) {
      throw new ElasticJobError(
        'INVALID_ARGUMENT',
        `"to" must be after "from", by ${LONGEST_STATISTICS_DAYS} days at most`,
      );
    }
    return this.read(() => readStatistics(this.store, range, this.clock.now()));
  }

  private async read<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await this.whenReady(work);
    } catch (cause) {
      const message = `The history at ${this.store.address} cannot be read: ${describeError(cause).message}`;
      throw new ElasticJobError('HISTORY_UNAVAILABLE', message);
    }
  }
}

export function selectRuns(
  { db, keys, namespace }: Store,
  query: HistoryQuery,
  paging: Paging,
): SelectQueryBuilder<Tables, 'elasticjob_runs', ListedRow> {
  const runs = db.selectFrom('elasticjob_runs');
  const wanted = (query.status ? [query.status] : RUN_STATUSES).map((status) => keys.run(query, status));
  if (query.firingId !== undefined) {
    // A firing has few rows. Adding 0 keeps the planner from the other filters' index, where they may be rare.
    const key = sql<number>`${sql.ref(wanted[0]!.column)} + 0`;
    const values = wanted.map(({ value }) => value);
    const firing = runs.where('firing_id', '=', text(query.firingId, 41)).where('namespace', '=', namespace);
    return paging.window(firing.where(key, 'in', values).select(LISTED_COLUMNS));
  }
  // The newest of each status come from the index alone; only the winners are fetched.
  const candidates = wanted
    .map(({ column, value }) => paging.window(runs.select(['seq', 'started_at']).where(column, '=', value)))
    .map((part) => db.selectFrom(part.as('part')).select(['seq', 'started_at']))
    .reduce((all, part) => all.unionAll(part));
  const winners = paging.newest(db.selectFrom(candidates.as('candidates')).select('seq as winner'));
  return paging.newest(runs.innerJoin(winners.as('winners'), 'winner', 'seq').select(LISTED_COLUMNS));
}
