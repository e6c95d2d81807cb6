// What must hold once a simulated cluster has been left in peace.
import { decodePlan, type Plan } from '../../libs/elasticjob/src/cluster/plan.js';
import { check, groupBy, violations } from '../checker/check.js';
import { mayRestart } from './workload.js';
import type { World } from './world.js';

/** By plain arithmetic, not by the evaluator under test. */
function fireTimes({ periods }: Plan, from: number, until: number) {
  const times: { time: number; paused: boolean; awaited: boolean }[] = [];
  const periodAt = (time: number) => periods.findLast((period) => period.from <= time);
  for (let time = Math.ceil(from / 1000) * 1000; time < until; time += 1000) {
    const period = periodAt(time);
    const seconds = Number(period?.cron?.match(/^0\/(\d) /)?.[1]);
    if (period && (time / 1000) % seconds === 0)
      times.push({ time, paused: periodAt(time + period.delay)!.paused, awaited: period.awaited });
  }
  return times;
}

export function judge(world: World, until: number): { slots: number; violations: string[] } {
  const { diary, ensemble, jobs } = world;
  const plans = new Map(jobs.map(({ name }) => [name, decodePlan(ensemble.leader.get(`/${name}/plan`)!) as Plan]));
  const expected = new Map([...plans].map(([name, plan]) => [name, fireTimes(plan, plan.periods[0].from, until)]));
  const outcomes = [...world.outcomes.values()];
  const findings = check({
    runs: diary.runs,
    outcomes,
    fireTimes: Object.fromEntries([...expected].map(([name, times]) => [name, times.map(({ time }) => time)])),
    sessionEnds: ensemble.sessionEnds,
    mayRestart: jobs.filter(mayRestart).map(({ name }) => name),
  });
  const found = [
    ...violations(findings),
    ...world.complaints,
    ...diary.lostCheckpoints.map((slot) => `${slot} lost a checkpoint`),
  ];
  const require = (holds: unknown, complaint: string) => holds || found.push(complaint);
  const runsOf = groupBy(diary.runs, (run) => `${run.jobName}/${run.firing}`);
  const finalsOf = groupBy(
    outcomes.filter(({ final }) => final),
    (outcome) => `${outcome.jobName}/${outcome.firingId}`,
  );

  for (const { kind, message } of world.problems)
    require(kind !== 'coordination-failed' && kind !== 'repaired', `${kind}: ${message}`);
  for (const { name, state, machine } of world.instances)
    require(state === 'stopped' || machine.dead, `${name} never stopped`);

  for (const { id, finishedAt } of outcomes)
    require(world.history.has(id) || finishedAt >= until, `${id} never reached history`);

  for (const [name, plan] of plans) {
    require(plan.layout.total === plan.settings.shardingTotalCount && !plan.nextLayout, `${name} never got its layout`);
    for (const { time, paused } of expected.get(name)!) {
      const firing = `${name}/at-${time}`;
      const skipped = finalsOf
        .get(firing)
        ?.some(({ reason, source }) => reason === 'paused' && source === 'NORMAL_TRIGGER');
      require(paused ? !runsOf.has(firing) : !skipped, `a pause cut ${firing} in half`);
    }
  }

  for (const { jobName, id, parameter, items, result } of world.triggers) {
    if (!Array.isArray(result)) {
      found.push(`the trigger ${id} of ${jobName} has no result: ${result}`);
      continue;
    }
    const wanted = items ?? Array.from({ length: result[0]?.shardingTotalCount ?? 1 }, (_, item) => item);
    // A request that is withdrawn during a change of layout may end under either.
    const withdrawn = result.some(({ status }) => status === 'cancelled');
    require(withdrawn ||
      `${result.map(({ shardingItem }) => shardingItem)}` === `${wanted}`, `the trigger ${id} lacks shards`);
    for (const { shardingItem, status, attempt } of result) {
      const ran = runsOf.get(`${jobName}/${parameter}`)?.some(({ item }) => item === shardingItem);
      require(status === 'succeeded'
        ? ran
        : attempt > 0 || !ran || status === 'cancelled', `the result of ${id} misreports shard ${shardingItem}`);
    }
  }

  if (world.calm) {
    for (const { jobName, firingId, status, reason } of outcomes) {
      const excused =
        reason === 'the job no longer has this shard' ||
        reason === 'the shard was busy' ||
        reason === 'replaced by the next firing' ||
        jobName === 'child';
      require(status === 'succeeded' || excused, `with no fault, ${jobName} ${firingId} ended as ${status}: ${reason}`);
    }
  }

  for (const [key, calls] of groupBy(diary.hooks, (call) => `${call.jobName}/${call.firing}/${call.kind}`)) {
    const [{ kind, jobName, firing, time, items, outcomes: seen }] = calls;
    const starts = runsOf.get(`${jobName}/${firing}`)?.map(({ startedAt }) => startedAt) ?? [];
    require(calls.length === 1, `the hook ${key} ran ${calls.length} times`);
    const diedInHook = [...world.hookOwners.values()].some((owner) => ensemble.sessionEnds[owner] <= time);
    require(kind === 'before'
      ? starts.every((start) => start >= time) || diedInHook
      : starts.every((start) => start <= time) && seen === items, `the hook ${key} ran out of turn`);
  }
  const firingNames = new Map(world.triggers.map(({ id, parameter }) => [id, parameter]));
  for (const [path, owner] of world.hookOwners) {
    const [id, kind] = path.split('/').slice(-2);
    const firing = firingNames.get(id) ?? id;
    if (Number(id.slice('at-'.length)) >= until) continue;
    const called = diary.hooks.some((call) => call.firing === firing && call.kind === kind);
    require(called ||
      (!world.calm && ensemble.sessionEnds[owner] < until), `the hook ${path} was claimed and never called`);
    require(world.hookOwners.has(path.replace(/before$/, 'after')), `${path} has no after-hook`);
  }

  if (plans.has('child')) {
    const awaited = expected
      .get('parent')!
      .filter((entry) => entry.awaited)
      .map(({ time }) => `at-${time}`);
    const children = groupBy(
      outcomes.filter(({ jobName, final }) => jobName === 'child' && final),
      ({ scheduledTime }) => `${scheduledTime}`,
    );
    for (const id of [
      ...awaited,
      ...world.triggers.filter(({ jobName }) => jobName === 'parent').map((entry) => entry.id),
    ]) {
      const shards = finalsOf.get(`parent/${id}`) ?? [];
      // A run of fire times that every shard passed over is no firing.
      if (shards.every(({ through }) => through !== undefined)) continue;
      // Nor is the child owed a firing from before it was known.
      if (shards[0].dueAt < world.linkedAt!) continue;
      const succeeded = shards.filter(({ status }) => status === 'succeeded').length === shards[0].shardingTotalCount;
      const child = children.get(`${shards[0].scheduledTime}`) ?? [];
      const whole = child.length === plans.get('child')!.layout.total;
      require(whole &&
        child.every(
          ({ status }) => (status !== 'skipped') === succeeded,
        ), `the child of ${id} ended as [${child.map(({ status }) => status)}]`);
    }
  }
  return { slots: findings.slots, violations: found };
}
