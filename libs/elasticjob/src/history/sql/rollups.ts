import type { OutcomeStatus, ShardOutcome } from '../../shard/outcome.js';
import { NAME_LENGTH, text, whole } from './column-values.js';
import { insertRows } from './insert-rows.js';
import { type RollupsTable, SUMS, type Totals } from './schema.js';
import { floorTo, keptSince, SPANS } from './spans.js';
import { retryRaces, wasRefused } from './sql-errors.js';
import type { Store } from './store.js';

export const STATUS_COLUMNS: Readonly<Record<OutcomeStatus, keyof Totals>> = {
  succeeded: 'succeeded',
  failed: 'failed',
  'timed-out': 'timed_out',
  cancelled: 'cancelled',
  skipped: 'skipped',
  missed: 'missed',
  lost: 'lost',
};

const NOTHING = Object.fromEntries([...SUMS, 'lag_max'].map((column) => [column, 0])) as Totals;
const STATEMENT_ROWS = 1_000;

/** Sums outcomes by job and by instance, for each minute, until they are added to the rollups. */
export class Tally {
  private readonly minutes = new Map<number, Record<'job' | 'instance', Map<string, Totals>>>();

  add(outcome: ShardOutcome): void {
    const start = floorTo(whole(outcome.startedAt), SPANS[0]!);
    let minute = this.minutes.get(start);
    if (!minute) this.minutes.set(start, (minute = { job: new Map(), instance: new Map() }));
    count(minute.job, outcome.jobName, outcome);
    count(minute.instance, outcome.instanceId, outcome);
  }

  /** One row per span, in a fixed order, so that two instances do not deadlock on them. */
  rows({ keys }: Store, now: number): RollupsTable[] {
    const rows = new Map<string, RollupsTable>();
    for (const span of SPANS) {
      for (const [start, minute] of this.minutes) {
        if (start < keptSince(span, now)) continue;
        for (const subject of ['job', 'instance'] as const) {
          const [series, span_start] = [keys.series(subject, span), floorTo(start, span)];
          for (const [name, totals] of minute[subject]) {
            const name_key = keys.name(subject, name);
            const key = `${series} ${span_start} ${name_key}`;
            const row = rows.get(key);
            if (row) addTotals(row, totals);
            else rows.set(key, { series, span_start, name_key, name: text(name, NAME_LENGTH), ...totals });
          }
        }
      }
    }
    return [...rows.values()].sort(
      (a, b) => a.series - b.series || a.span_start - b.span_start || a.name_key - b.name_key,
    );
  }
}

function count(byName: Map<string, Totals>, name: string, outcome: ShardOutcome): void {
  let totals = byName.get(name);
  if (!totals) byName.set(name, (totals = { ...NOTHING }));
  totals[STATUS_COLUMNS[outcome.status]] += outcome.count ?? 1;
  if (outcome.attempt === 0) return;
  const lag = Math.max(0, whole(outcome.startedAt - outcome.dueAt));
  totals.runs++;
  totals.duration_sum += Math.max(0, whole(outcome.finishedAt - outcome.startedAt));
  totals.lag_sum += lag;
  totals.lag_max = Math.max(totals.lag_max, lag);
}

function addTotals(sum: Totals, part: Totals): void {
  for (const column of SUMS) sum[column] += part[column];
  sum.lag_max = Math.max(sum.lag_max, part.lag_max);
}

/**
 * Adds rows to the stored rollups, and takes them off the list as it goes: after a failure the list holds what
 * is still to do. A statement whose reply was lost is not repeated, so nothing is ever counted twice.
 */
export async function addRollups({ db, dialect }: Store, rows: RollupsTable[]): Promise<void> {
  const added = (column: string): string => (dialect === 'mysql' ? `VALUES(${column})` : `excluded.${column}`);
  const changes = [
    ...SUMS.map((column) => `${column} = elasticjob_rollups.${column} + ${added(column)}`),
    `lag_max = ${dialect === 'sqlite' ? 'MAX' : 'GREATEST'}(elasticjob_rollups.lag_max, ${added('lag_max')})`,
  ];
  const onClash =
    dialect === 'mysql' ? 'ON DUPLICATE KEY UPDATE' : 'ON CONFLICT (series, span_start, name_key) DO UPDATE SET';
  while (rows.length > 0) {
    // Having the connection first means that an outage is noticed before any row is at stake.
    await db.connection().execute(async (connection) => {
      const batch = rows.splice(0, STATEMENT_ROWS);
      const upsert = insertRows(dialect, 'elasticjob_rollups', batch, `${onClash} ${changes.join()}`);
      await retryRaces(() => connection.executeQuery(upsert)).catch((error: unknown) => {
        if (wasRefused(error)) rows.unshift(...batch);
        throw error;
      });
    });
    if (rows.length > 0) await new Promise(setImmediate);
  }
}
