import { happen } from './happenings.js';
import type { Sabotage } from './session.js';
import { judge } from './verdict.js';
import { World } from './world.js';

const STORM = { shortest: 3000, longest: 12_000 };
const LONGEST_RECOVERY = 300_000;

export interface Report {
  readonly slots: number;
  readonly violations: string[];
  /** Everything that was done to the cluster, and with `verbose` every write. The same for the same seed. */
  readonly story: string[];
}

/** Whether an operation or a fault is still under way, or a dead host still has its session. */
function isUnsettled({ operationsUnderWay, instances, ensemble, living }: World): boolean {
  const troubled = instances.some(({ machine, state }) => !machine.dead && (machine.troubled || state === 'stopping'));
  return (
    operationsUnderWay > 0 || troubled || (ensemble.leader.children('/_cluster/nodes') ?? []).length > living.length
  );
}

/** Whether every shard has served all up to `time`, and nothing from before it is open. */
function caughtUp(world: World, time: number): boolean {
  const store = world.ensemble.leader;
  const jobsDone = world.jobs.every(({ name }) => {
    const plan = JSON.parse(store.get(`/${name}/plan`)?.data ?? 'null');
    if (!plan || plan.nextLayout || plan.postponedAt) return false;
    const state = `/${name}/state-${plan.incarnation}`;
    const old = (id: string) =>
      (id.startsWith('at-') ? Number(id.slice(3)) : JSON.parse(store.get(`${state}/queue/${id}`)!.data).scheduledTime) <
      time;
    const records = Array.from({ length: plan.layout.total }, (_, item) =>
      JSON.parse(store.get(`${state}/shards/${item}`)!.data),
    );
    return (
      !store.children(`${state}/queue`)?.some(old) &&
      records.every(({ served, unpublished }) => !unpublished && (name === 'child' || served >= time))
    );
  });
  return jobsDone && world.triggers.every(({ result }) => result);
}

/** A storm of faults, then peace until the cluster has caught up, then a clean stop. */
export async function simulate(seed: number, sabotage?: Sabotage, verbose = false): Promise<Report> {
  const world = new World(seed, sabotage, verbose);
  const { clock, dice } = world;
  await clock.advance(dice.between(0, 999));
  for (let count = dice.between(1, 3); count > 0; count--) world.boot();
  for (const end = clock.now() + dice.between(STORM.shortest, STORM.longest); clock.now() < end; happen(world)) {
    // Half of all events fall within a few milliseconds of a fire time, or of the moment that a change takes effect.
    const nearFireTime = 1000 - (clock.now() % 1000) + dice.between(-6, 6) - dice.pick([0, 0, 250]);
    await clock.advance(Math.max(0, dice.chance(0.3) ? nearFireTime : dice.between(0, 400)));
  }

  world.tell('peace');
  world.diary.peaceful = true;
  for (const { machine } of world.instances) Object.assign(machine, { skew: 0 }).disarm();
  for (const follower of world.ensemble.followers) follower.lag = 2;
  const giveUp = clock.now() + LONGEST_RECOVERY;
  do await clock.advance(1000);
  while (isUnsettled(world) && clock.now() < giveUp);
  if (world.living.length === 0) world.boot();
  const until = clock.now();
  while (!caughtUp(world, until) && clock.now() < until + LONGEST_RECOVERY) await clock.advance(1000);
  if (!caughtUp(world, until)) world.complaints.push('the cluster never caught up');

  for (const instance of [...world.living, world.operator]) world.stop(instance);
  await clock.advance(8000);
  if (clock.pendingTimers > 0) world.complaints.push(`${clock.pendingTimers} timers are left`);
  if (world.ensemble.leader.sessionCount > 0) world.complaints.push('a session is left');
  return { ...judge(world, until), story: world.story };
}
