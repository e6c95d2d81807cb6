import type { HistoryQuery, HistoryRow } from '../../../../libs/elasticjob/src/history/history.js';
import type { GlobalOptions } from '../arguments.js';
import { withOperations } from '../connect.js';
import { print, remark } from '../output/print.js';
import { runTable } from '../output/tables.js';

interface HistoryOptions extends GlobalOptions, Pick<HistoryQuery, 'status' | 'limit' | 'cursor'> {
  readonly item?: number;
  readonly instance?: string;
  readonly firing?: string;
  readonly from?: Date;
  readonly to?: Date;
  readonly verbose?: boolean;
}

function inFull(run: HistoryRow & { log?: string }): string {
  const texts = [run.error?.stack, run.log].filter((text) => text !== undefined);
  return [runTable([run]), ...texts.map((text) => text.trimEnd().replace(/^/gm, '    '))].join('\n');
}

export function history(options: HistoryOptions, job?: string): Promise<void> {
  const { status, limit, cursor, verbose } = options;
  return withOperations(options, { history: true }, async (operations) => {
    const reader = operations.historyReader;
    if (!reader) remark('No "tracing" database is configured, so only current runs and last outcomes are known.');
    const page = await operations.history(job, {
      status,
      limit,
      cursor,
      shardingItem: options.item,
      instanceId: options.instance,
      firingId: options.firing,
      from: options.from?.getTime(),
      to: options.to?.getTime(),
    });
    const rows = await Promise.all(page.rows.map(async (row) => (verbose && (await reader?.run(row.id))) || row));
    print(options, { ...page, rows }, () => {
      if (rows.length === 0) return 'No runs.';
      return verbose ? rows.map(inFull).join('\n\n') : runTable(rows);
    });
    if (page.next && !options.json) remark(`For older runs, add: --cursor ${page.next}`);
  });
}
