import type { HistoryRow, ShardOutcome } from 'nestjs-elasticjob';
import type { HandlerRun } from '../../checker/evidence.js';
import type { Application } from './application.js';
import type { Journal } from './journal.js';

/** What the handlers wrote. A run that wrote no end lasted until its process was killed. */
export function handlerRuns(journal: Journal): HandlerRun[] {
  const runs: HandlerRun[] = [];
  const unfinished = new Map<number, Map<string, HandlerRun>>();
  const lastCalls = new Map<number, number>();
  const lastFreezes = new Map<number, number>();
  for (const { type, pid, time, ...entry } of journal.read()) {
    if (!unfinished.has(pid)) unfinished.set(pid, new Map());
    const open = unfinished.get(pid)!;
    const key = `${entry.jobName} ${entry.item} ${entry.token}`;
    const run = open.get(key);
    if (type === 'start') {
      const { jobName, firing, item, total, layout, attempt, token, instanceId } = entry;
      // A process can be frozen between calling a handler and the handler's first line. That run began before.
      const [calledAt, frozenAt] = [lastCalls.get(pid) ?? time, lastFreezes.get(pid) ?? 0];
      const startedAt = calledAt <= frozenAt && frozenAt <= time ? calledAt : time;
      runs.push({ jobName, firing, item, total, layout, attempt, token, instanceId, startedAt });
      open.set(key, runs.at(-1)!);
    } else if (type === 'run-started') {
      lastCalls.set(pid, entry.emittedAt);
    } else if (type === 'signal' && entry.signal === 'SIGSTOP' && entry.target !== 'keeper') {
      lastFreezes.set(pid, time);
    } else if (type === 'abort' && run) {
      run.abortedAt = time;
    } else if (type === 'end' && run) {
      Object.assign(run, { endedAt: time, returned: entry.returned });
      open.delete(key);
    } else if (type === 'exit' || (type === 'signal' && entry.signal === 'SIGKILL' && entry.target !== 'keeper')) {
      for (const cutShort of open.values()) cutShort.endedAt ??= time;
    }
  }
  return runs;
}

/** The outcomes that instances announced as they recorded them. A crash can swallow one, which history makes up for. */
export function announcedOutcomes(journal: Journal, jobName: string): ShardOutcome[] {
  return journal.all('run-finished').flatMap(({ outcome }) => (outcome.jobName === jobName ? outcome : []));
}

export async function readHistory(reader: Application, jobName: string): Promise<HistoryRow[]> {
  const rows: HistoryRow[] = [];
  let cursor: string | undefined;
  do {
    const page = await reader.call('history', jobName, { limit: 500, cursor });
    rows.push(...page.rows);
    cursor = page.next;
  } while (cursor);
  return rows;
}

/** The fire times of a one-second cron after `from` and up to `to`. */
export function secondsBetween(from: number, to: number): number[] {
  const first = Math.floor(from / 1000) + 1;
  return Array.from({ length: Math.floor(to / 1000) - first + 1 }, (_, index) => (first + index) * 1000);
}
