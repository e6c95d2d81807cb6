import { type Figures, format, printTable } from '../rig/task.js';

export const SYSTEMS = { ours: 'nestjs-elasticjob', java: 'Java ElasticJob', bullmq: 'BullMQ' } as const;
export type SystemName = keyof typeof SYSTEMS;
export const SYSTEM_NAMES = Object.keys(SYSTEMS) as SystemName[];

export interface Row {
  readonly label: string;
  readonly values: Partial<Record<SystemName, number>>;
  /** How many times better ours is. */
  readonly ratios: Partial<Record<SystemName, number>>;
  readonly target: string;
  /** Undefined if there is no target, or a figure that it needs was not measured. */
  readonly met?: boolean;
}

interface Target {
  readonly higherIsBetter?: boolean;
  /** How many times better than each peer ours has to be. */
  readonly java?: number;
  readonly bullmq?: number;
  /** A bound on our own figure. */
  readonly bound?: number;
}

/** The rows for which anything was measured. `figures` is keyed by measure and system. */
export function judge(figures: Record<string, Figures>, shapes: string[], jobs: number): Row[] {
  const rows: Row[] = [];
  function add(label: string, measure: string, key: string, target: Target = {}): void {
    const values = Object.fromEntries(
      SYSTEM_NAMES.map((name) => [name, figures[`${measure} ${name}`]?.[key]]).filter(([, value]) =>
        Number.isFinite(value),
      ),
    ) as Row['values'];
    if (Object.keys(values).length === 0) return;
    const { ours = NaN } = values;
    const { bound, higherIsBetter } = target;
    const ratios: Row['ratios'] = {};
    const checks: { text: string; met?: boolean }[] = [];
    if (bound !== undefined) {
      const met = higherIsBetter ? ours >= bound : ours <= bound;
      checks.push({ text: `${higherIsBetter ? '≥' : '≤'} ${format(bound)}`, met: 'ours' in values ? met : undefined });
    }
    for (const peer of ['java', 'bullmq'] as const) {
      const ratio = higherIsBetter ? ours / (values[peer] ?? NaN) : (values[peer] ?? NaN) / ours;
      if (Number.isFinite(ratio)) ratios[peer] = ratio;
      const factor = target[peer];
      if (factor === undefined) continue;
      // To be once as good is to beat it, and a tie does not.
      const met = factor === 1 ? ratio > 1 : ratio >= factor;
      checks.push({
        text: `${factor === 1 ? 'above' : `${factor}×`} ${peer}`,
        met: Number.isNaN(ratio) ? undefined : met,
      });
    }
    const verdicts = checks.map(({ met }) => met);
    const met = verdicts.includes(false) ? false : verdicts.includes(undefined) ? undefined : verdicts[0];
    rows.push({ label, values, ratios, target: checks.map(({ text }) => text).join(', '), met });
  }

  for (const shape of shapes) {
    for (const key of ['p50', 'p99']) add(`Lag ${key} at ${shape}, ms`, `lag ${shape}`, key, { java: 5, bullmq: 2 });
    add(`Slots missed at ${shape}`, `lag ${shape}`, 'missed', { bound: 0 });
  }
  add('Most runs a second', 'throughput', 'runsPerSecond', { higherIsBetter: true, java: 20, bullmq: 1 });
  add('ZooKeeper requests per run at 100x4', 'lag 100x4', 'requestsPerRun', { bound: 2.5 });
  add('Idle requests a second, 10 jobs', 'idle few', 'requestsPerSecond');
  // Heartbeats fall unevenly into a short window.
  const idle = figures['idle few ours']?.requestsPerSecond;
  add(`Idle requests a second, ${jobs} jobs`, 'idle many', 'requestsPerSecond', { bound: idle && idle * 1.25 + 1 });
  add('CPU per run at 100x4, ms', 'lag 100x4', 'cpuPerRun', { java: 5 });
  add('Memory per process at 100x4, MB', 'lag 100x4', 'megabytes', { java: 3 });
  add(`Boot with ${jobs} jobs, ms`, 'boot', 'milliseconds', { java: 10 });
  add('SIGKILL to restart, ms', 'kill', 'milliseconds', { java: 50 });
  const plain = figures['throughput ours']?.runsPerSecond;
  add('Runs a second with history and metrics', 'history', 'runsPerSecond', {
    higherIsBetter: true,
    bound: plain && plain * 0.8,
  });
  add('History rows dropped', 'history', 'droppedRows', { bound: 0 });
  return rows;
}

export function printRows(rows: Row[]): void {
  printTable([
    ['', ...SYSTEM_NAMES, '× java', '× bullmq', 'target', ''],
    ...rows.map(({ label, values, ratios, target, met }) => [
      label,
      ...[...SYSTEM_NAMES.map((name) => values[name]), ratios.java, ratios.bullmq].map(format),
      target,
      met === undefined ? target && 'not judged' : met ? 'met' : 'MISSED',
    ]),
  ]);
}
