// What can happen to a cluster: faults, deploys, and what operators do.
import { ElasticJobError } from '../../libs/elasticjob/src/support/errors.js';
import type { Machine } from './machine.js';
import { SESSION_TIMEOUT } from './session.js';
import { everySeconds, layoutOptions } from './workload.js';
import type { Trigger, World } from './world.js';

const DAY = 86_400_000;
const MOST_INSTANCES = 4;

type Happening = (world: World) => void;

/** Strikes now, or in the middle of one of the victim's next steps. */
const fault =
  (name: string, strike: (machine: Machine, milliseconds: number, world: World) => void): Happening =>
  (world) => {
    const { dice, living } = world;
    if (living.length === 0) return;
    const victim = dice.pick(living);
    const milliseconds = dice.pick([
      dice.between(1, 400),
      dice.between(400, SESSION_TIMEOUT),
      dice.between(SESSION_TIMEOUT, 2 * SESSION_TIMEOUT),
    ]);
    const trip = () => {
      world.tell(`${victim.name}: ${name} (${milliseconds})`);
      strike(victim.machine, milliseconds, world);
    };
    if (dice.chance(0.3)) trip();
    else
      victim.machine.afterWrites(
        dice.between(1, 4),
        dice.pick(['/', '/shards/', '/shards/', '/plan', '/firings/', '/queue/']),
        trip,
      );
  };

/** Never most clocks alike: that would make the wrong time the cluster's. */
const wrongTime = ({ dice }: World) => dice.pick([80, -80, 2500, -2500, DAY, -DAY]);
const allClocksRight = ({ instances }: World) => instances.every(({ machine }) => machine.skew === 0);

const join: Happening = (world) => {
  if (world.living.length >= MOST_INSTANCES) return;
  world.boot(!world.calm && allClocksRight(world) && world.dice.chance(0.2) ? wrongTime(world) : 0);
};

const leave: Happening = (world) => {
  const candidates = world.living.filter(({ state }) => state === 'up' || !world.calm);
  if (candidates.length < (world.calm ? 2 : 1)) return;
  const instance = world.dice.pick(candidates);
  world.tell(`${instance.name} stops`);
  world.stop(instance);
};

const FAULTS: Happening[] = [
  fault('the application dies', (machine) => machine.kill(false)),
  fault('the host is lost', (machine) => machine.kill(true)),
  fault('the link drops', (machine, milliseconds) => machine.partition(milliseconds, false)),
  fault('a reply is lost', (machine) => machine.partition(5, false)),
  fault('the link goes silent', (machine, milliseconds) => machine.partition(milliseconds, true)),
  fault('the machine freezes', (machine, milliseconds) => machine.freeze(milliseconds)),
  fault('the event loop blocks', (machine, milliseconds) => machine.blockEventLoop(milliseconds)),
  fault('the link is slow', (machine, milliseconds) => machine.slowDown(milliseconds, 400)),
  fault(
    'the clock steps',
    (machine, _, world) => (machine.skew = allClocksRight(world) ? wrongTime(world) : machine.skew && 1),
  ),
  (world) => {
    const follower = world.dice.pick(world.ensemble.followers);
    follower.lag = world.dice.pick([2, 100, 900]);
    world.tell(`a follower lags by up to ${follower.lag}`);
  },
  (world) => world.operator.machine.afterWrites(1, '/', () => world.operator.machine.partition(5, false)),
];

const operation =
  (name: string, act: (world: World, jobName: string) => Promise<unknown>): Happening =>
  (world) => {
    const jobName = world.dice.pick(world.jobs.filter((job) => job.name !== 'child')).name;
    world.tell(`operator: ${name} ${jobName}`);
    world.operationsUnderWay++;
    act(world, jobName)
      .finally(() => world.operationsUnderWay--)
      .catch((error) => {
        // The job may not exist yet, or may have shrunk.
        const expected = error instanceof ElasticJobError && ['JOB_NOT_FOUND', 'INVALID_ARGUMENT'].includes(error.code);
        if (!expected) world.complaints.push(`${name} failed: ${error.stack}`);
      });
  };

const trigger = operation('trigger', async (world, jobName) => {
  const { dice, clock, operator } = world;
  const parameter = `manual-${clock.now()}-${dice.between(0, 1e6)}`;
  const items = jobName !== 'parent' && dice.chance(0.3) ? [dice.between(0, 2)] : undefined;
  // An odd time, unlike any other firing's, tells the child's firings apart.
  const scheduledTime = new Date(1 + 2 * dice.between(0, 1e9));
  const options = { parameter, items, scheduledTime, idempotencyKey: dice.chance(0.3) ? parameter : undefined };
  const handle = await operator.engine.operations.trigger(jobName, options);
  const entry: Trigger = { jobName, id: handle.id, parameter, items };
  world.triggers.push(entry);
  handle.result().then(
    (outcomes) => (entry.result = outcomes),
    (error) => (entry.result = error),
  );
  const later = () => new Promise<void>((resolve) => clock.after(dice.between(0, 300), resolve));
  if (options.idempotencyKey) await later().then(() => operator.engine.operations.trigger(jobName, options));
  else if (!world.calm && dice.chance(0.2))
    await later().then(() => operator.engine.operations.cancel(jobName, { requestId: handle.id }));
});

const EDITS: Happening[] = [
  trigger,
  trigger,
  operation('change the layout of', ({ operator, dice, clock }, jobName) =>
    operator.engine.operations.update(jobName, layoutOptions(dice.between(1, 5), `since-${clock.now()}`)),
  ),
  operation('change the cron of', ({ operator, dice }, jobName) =>
    operator.engine.operations.update(jobName, { cron: everySeconds(dice.between(1, 3)) }),
  ),
];

const INTERVENTIONS: Happening[] = [
  operation('pause and resume', async ({ operator, dice, clock }, jobName) => {
    await operator.engine.operations.pause(jobName);
    await new Promise<void>((resolve) => clock.after(dice.between(0, 3000), resolve));
    await operator.engine.operations.resume(jobName);
  }),
  operation('cancel', ({ operator }, jobName) => operator.engine.operations.cancel(jobName)),
];

export function happen(world: World) {
  const calm = [join, join, leave, ...EDITS];
  world.dice.pick(world.calm ? calm : [...calm, join, join, ...INTERVENTIONS, ...FAULTS])(world);
}
