import { type SelectQueryBuilder, sql, type SqlBool } from 'kysely';
import { ElasticJobError } from '../../support/errors.js';
import type { Page, PageQuery } from '../history.js';

const DEFAULT_ROWS = 50;
const MOST_ROWS = 500;

export function checkWhole(name: string, value: number | undefined, least: number, most: number): void {
  if (value === undefined || (Number.isInteger(value) && value >= least && value <= most)) return;
  throw new ElasticJobError(
    'INVALID_ARGUMENT',
    `"${name}" must be a whole number from ${least} to ${most}, not ${value}`,
  );
}

export function checkTimes({ from, to }: PageQuery): void {
  checkWhole('from', from, 0, Number.MAX_SAFE_INTEGER);
  checkWhole('to', to, 0, Number.MAX_SAFE_INTEGER);
}

/** One page of rows, newest first. It starts at the cursor's place in an index, so a deep page costs no more. */
export class Paging {
  private readonly limit: number;
  private readonly before?: { time: number; seq: number };

  constructor(
    private readonly query: PageQuery,
    private readonly timeColumn: 'started_at' | 'happened_at',
  ) {
    checkTimes(query);
    checkWhole('limit', query.limit, 1, MOST_ROWS);
    this.limit = query.limit ?? DEFAULT_ROWS;
    if (!query.cursor) return;
    const [, time, seq] = /^(-?\d{1,16})_(\d{1,16})$/.exec(query.cursor) ?? [];
    if (!seq) throw new ElasticJobError('INVALID_ARGUMENT', '"cursor" must be the "next" of an earlier page');
    this.before = { time: Number(time), seq: Number(seq) };
  }

  /** Narrows to the page's range, then orders and limits. */
  window<DB, Table extends keyof DB, Row>(
    select: SelectQueryBuilder<DB, Table, Row>,
  ): SelectQueryBuilder<DB, Table, Row> {
    const { from, to } = this.query;
    const time = sql.ref<number>(this.timeColumn);
    const end = Math.min(to ?? Infinity, (this.before?.time ?? Infinity) + 1);
    if (from !== undefined) select = select.where(time, '>=', from);
    if (end !== Infinity) select = select.where(time, '<', end);
    if (this.before) select = select.where(sql<SqlBool>`(${time} < ${this.before.time} OR seq < ${this.before.seq})`);
    return this.newest(select);
  }

  /** One row more than a page tells whether there is another. */
  newest<DB, Table extends keyof DB, Row>(
    select: SelectQueryBuilder<DB, Table, Row>,
  ): SelectQueryBuilder<DB, Table, Row> {
    return select
      .orderBy(sql.ref(this.timeColumn), 'desc')
      .orderBy(sql.ref('seq'), 'desc')
      .limit(this.limit + 1);
  }

  page<Stored extends { seq: number; started_at?: number; happened_at?: number }, Row>(
    found: Stored[],
    convert: (stored: Stored) => Row,
  ): Page<Row> {
    const last = found.length > this.limit ? found[this.limit - 1] : undefined;
    return {
      rows: found.slice(0, this.limit).map(convert),
      ...(last && { next: `${last[this.timeColumn]}_${last.seq}` }),
    };
  }
}
