// Judges the simulation and the chaos run alike: what handlers wrote, against what was recorded.
import type { ShardOutcome } from 'nestjs-elasticjob';
import type { Evidence, Findings, HandlerRun } from './evidence.js';

export function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const named = (run: HandlerRun) =>
  `${run.jobName} ${run.firing} shard ${run.item} attempt ${run.attempt} on ${run.instanceId} at ${run.startedAt}`;

export function check(evidence: Evidence): Findings {
  const findings: Findings = {
    slots: 0,
    doubled: [],
    unaccounted: [],
    overlaps: [],
    tokensOutOfOrder: [],
    mixedLayouts: [],
    misreported: [],
    recoveries: [],
  };
  const runs = [...evidence.runs].sort((a, b) => a.startedAt - b.startedAt || a.token - b.token);
  const outcomes = [...new Map(evidence.outcomes.map((outcome) => [outcome.id, outcome])).values()];
  // A run stops counting as present once its session is over: from then on only its token protects a store.
  const endOf = (run: HandlerRun) =>
    Math.min(run.endedAt ?? Infinity, evidence.sessionEnds[run.instanceId] ?? Infinity);

  checkSlots(runs, evidence.mayRestart, outcomes, findings);
  checkShards(runs, endOf, findings);
  checkLayouts(runs, endOf, findings);
  checkReports(runs, outcomes, findings);
  checkFirings(outcomes, evidence.fireTimes, findings);
  return findings;
}

export function violations({ slots: _slots, recoveries: _recoveries, ...lists }: Findings): string[] {
  return Object.entries(lists).flatMap(([kind, list]) => list.map((text) => `${kind}: ${text}`));
}

const attemptKey = (jobName: string, item: number, token: number) => `${jobName}/${item}/${token}`;
const byAttempt = (outcomes: ShardOutcome[]) =>
  new Map(
    outcomes.map((outcome) => [attemptKey(outcome.jobName, outcome.shardingItem, outcome.fencingToken), outcome]),
  );

function checkSlots(runs: HandlerRun[], mayRestart: string[], outcomes: ShardOutcome[], findings: Findings) {
  const recorded = byAttempt(outcomes);
  for (const attempts of groupBy(runs, (run) => `${run.jobName}/${run.firing}/${run.item}`).values()) {
    attempts.slice(1).forEach((run, index) => {
      const earlier = attempts[index];
      const closed = recorded.get(attemptKey(earlier.jobName, earlier.item, earlier.token))?.final;
      if (!mayRestart.includes(run.jobName) || run.attempt <= earlier.attempt || closed) {
        findings.doubled.push(`${named(run)}, after ${named(earlier)}`);
      } else if (!earlier.returned && earlier.endedAt !== undefined) {
        findings.recoveries.push({ from: earlier, milliseconds: run.startedAt - earlier.endedAt });
      }
    });
  }
}

function checkShards(runs: HandlerRun[], endOf: (run: HandlerRun) => number, findings: Findings) {
  for (const starts of groupBy(runs, (run) => `${run.jobName}/${run.item}`).values()) {
    let longest: HandlerRun | undefined;
    starts.forEach((run, index) => {
      if (endOf(run) < run.startedAt) findings.overlaps.push(`${named(run)} started after its session had ended`);
      if (longest && endOf(longest) > run.startedAt) findings.overlaps.push(`${named(run)} overlaps ${named(longest)}`);
      if (!longest || endOf(run) > endOf(longest)) longest = run;
      const earlier = starts[index - 1];
      if (earlier && run.token <= earlier.token)
        findings.tokensOutOfOrder.push(`${named(run)} has ${run.token}, after ${earlier.token}`);
    });
  }
}

function checkLayouts(runs: HandlerRun[], endOf: (run: HandlerRun) => number, findings: Findings) {
  const layoutOf = (run: HandlerRun) => `${run.total} shards with ${run.layout}`;
  for (const [first, ...others] of groupBy(runs, (run) => `${run.jobName}/${run.firing}`).values()) {
    const odd = others.find((run) => layoutOf(run) !== layoutOf(first));
    if (odd)
      findings.mixedLayouts.push(`${named(odd)} saw ${layoutOf(odd)}, but ${named(first)} saw ${layoutOf(first)}`);
  }
  for (const starts of groupBy(runs, (run) => run.jobName).values()) {
    const busyUntil = new Map<string, number>();
    for (const run of starts) {
      for (const [layout, until] of busyUntil) {
        if (until <= run.startedAt) busyUntil.delete(layout);
        else if (layout !== layoutOf(run))
          findings.mixedLayouts.push(`${named(run)} began during a run under ${layout}`);
      }
      busyUntil.set(layoutOf(run), Math.max(busyUntil.get(layoutOf(run)) ?? 0, endOf(run)));
    }
  }
}

function checkReports(runs: HandlerRun[], outcomes: ShardOutcome[], findings: Findings) {
  const recorded = byAttempt(outcomes);
  const started = new Map(runs.map((run) => [attemptKey(run.jobName, run.item, run.token), run]));
  for (const [key, run] of started) {
    const outcome = recorded.get(key);
    if (!outcome) findings.unaccounted.push(`${named(run)} has no outcome`);
    else if (outcome.attempt !== run.attempt)
      findings.misreported.push(`${named(run)} is recorded as attempt ${outcome.attempt}`);
  }
  for (const [key, outcome] of recorded) {
    if (outcome.status === 'succeeded' && !started.get(key)?.returned) {
      findings.misreported.push(
        `${outcome.jobName} ${outcome.firingId} shard ${outcome.shardingItem} succeeded, but no handler returned`,
      );
    }
  }
}

/** Every shard of every fire time has exactly one final outcome. */
function checkFirings(outcomes: ShardOutcome[], fireTimes: Evidence['fireTimes'], findings: Findings) {
  const finals = outcomes.filter((outcome) => outcome.final);
  const single = groupBy(
    finals.filter(({ through }) => through === undefined),
    (outcome) => `${outcome.jobName}/${outcome.firingId}`,
  );
  const spans = groupBy(
    finals.filter(({ through }) => through !== undefined),
    (outcome) => outcome.jobName,
  );
  const judge = (name: string, covering: ShardOutcome[], whole: boolean) => {
    findings.slots += covering.length;
    const byItem = groupBy(covering, ({ shardingItem }) => String(shardingItem));
    for (const [item, list] of byItem) {
      if (list.length > 1)
        findings.doubled.push(`${name} shard ${item} ended as ${list.map(({ status }) => status).join(' and ')}`);
    }
    const totals = new Set(covering.map(({ shardingTotalCount }) => shardingTotalCount));
    if (totals.size > 1) findings.mixedLayouts.push(`${name} is recorded with ${[...totals].join(' and ')} shards`);
    for (let item = 0; whole && item < Math.max(1, ...totals); item++) {
      if (!byItem.has(String(item))) findings.unaccounted.push(`${name} shard ${item} has no outcome`);
    }
  };
  for (const [jobName, times] of Object.entries(fireTimes)) {
    for (const time of times) {
      const name = `${jobName}/at-${time}`;
      const spanning = (spans.get(jobName) ?? []).filter(
        ({ scheduledTime, through }) => scheduledTime <= time && time <= through!,
      );
      judge(name, [...(single.get(name) ?? []), ...spanning], true);
      single.delete(name);
    }
  }
  for (const [name, covering] of single) judge(name, covering, false);
}
