import { EventBus } from '../../libs/elasticjob/src/listener/event-bus.js';
import type { ElasticJobEvent } from '../../libs/elasticjob/src/listener/events.js';
import { Engine } from '../../libs/elasticjob/src/runtime/engine.js';
import type { ShardOutcome } from '../../libs/elasticjob/src/shard/outcome.js';
import { VirtualClock } from '../../libs/testing/src/virtual-clock.js';
import { Ensemble } from './ensemble.js';
import { Machine } from './machine.js';
import { Dice } from './random.js';
import type { Sabotage } from './session.js';
import { defineJob, type Diary, inventJobs, type SimulatedJob } from './workload.js';

const START = Date.UTC(2027, 0, 1);

export interface Instance {
  readonly name: string;
  readonly machine: Machine;
  readonly engine: Engine;
  state: 'booting' | 'up' | 'stopping' | 'stopped';
}

export interface Trigger {
  readonly jobName: string;
  readonly id: string;
  readonly parameter: string;
  readonly items?: number[];
  result?: ShardOutcome[] | Error;
}

/** The real engines of one simulated cluster, and everything observed of them. */
export class World {
  readonly dice: Dice;
  readonly clock = new VirtualClock(START);
  readonly ensemble: Ensemble;
  /** Only deploys, triggers and edits happen, so every slot must succeed. */
  readonly calm: boolean;
  readonly jobs: SimulatedJob[];
  readonly instances: Instance[] = [];
  /** Operates the cluster, and never dies. */
  readonly operator: Instance;
  readonly diary: Diary = { runs: [], hooks: [], lostCheckpoints: [], checkpoints: new Map() };
  /** As stored in the registry, by id. */
  readonly outcomes = new Map<string, ShardOutcome>();
  /** The owner of each hook's node, by path. */
  readonly hookOwners = new Map<string, string>();
  /** The ids of the outcomes that reached history. */
  readonly history = new Set<string>();
  /** When the parent learnt of its child. */
  linkedAt?: number;
  operationsUnderWay = 0;
  readonly triggers: Trigger[] = [];
  readonly problems: Extract<ElasticJobEvent, { type: 'problem' }>[] = [];
  readonly complaints: string[] = [];
  readonly story: string[] = [];

  constructor(
    seed: number,
    private readonly sabotage?: Sabotage,
    private readonly verbose = false,
  ) {
    this.dice = new Dice(seed);
    this.ensemble = new Ensemble(this.clock, this.dice);
    this.ensemble.onStored = (path, data) => this.observe(path, data);
    this.calm = this.dice.chance(0.2);
    this.jobs = inventJobs(this.dice, this.calm);
    this.operator = this.createInstance('operator');
  }

  get living(): Instance[] {
    return this.instances.filter(({ machine, state }) => !machine.dead && (state === 'up' || state === 'booting'));
  }

  tell(text: string) {
    this.story.push(`${this.clock.now()} ${text}`);
  }

  boot(skew = 0): Instance {
    const instance = this.createInstance(`i${this.instances.length + 1}`);
    const { machine, engine } = instance;
    this.instances.push(instance);
    this.tell(`${instance.name} boots with a skew of ${skew}`);
    machine.skew = skew;
    machine.onDeath = () => {
      const own = `@-@${this.instances.indexOf(instance) + 1}-`;
      for (const run of this.diary.runs) if (run.instanceId.includes(own)) run.endedAt ??= this.clock.now();
    };
    const jobs = this.jobs.map((job) => defineJob(job, machine, this.clock, this.dice, this.diary));
    engine.start({ jobs, handlers: [], strategies: new Map() }).then(
      () => instance.state === 'booting' && (instance.state = 'up'),
      // A boot that cannot reach the registry fails, and the process exits.
      () => this.stop(instance),
    );
    return instance;
  }

  stop(instance: Instance) {
    instance.state = 'stopping';
    void instance.engine.stop().then(() => {
      instance.state = 'stopped';
      instance.machine.onDeath();
    });
  }

  private createInstance(name: string): Instance {
    const machine = new Machine(this.ensemble, this.dice, this.sabotage);
    const write = (message: string) => this.verbose && this.tell(`  ${name}: ${message}`);
    const logger = { debug: write, log: write, warn: write, error: write };
    const events = new EventBus(machine, logger);
    events.events$.subscribe((event) => event.type === 'problem' && this.problems.push(event));
    // Stores a little later, or never if the process dies first.
    const pending = new Set<string>();
    const store = ({ id }: ShardOutcome) => {
      pending.add(id);
      machine.after(200, () => pending.delete(id) && this.history.add(id));
    };
    events.events$.subscribe((event) => event.type === 'run-finished' && store(event.outcome));
    const journal = {
      flush: () => new Promise<void>((resolve) => machine.after(200, resolve)),
      isPending: (id: string) => pending.has(id),
      recover: (outcomes: readonly ShardOutcome[]) => outcomes.forEach(store),
    };
    const maxConcurrentShards = !this.calm && this.dice.chance(0.1) ? 3 : undefined;
    const engine = new Engine({
      registry: machine,
      clock: machine,
      logger,
      events,
      random: this.dice.next,
      instance: {
        ip: '10.0.0.1',
        pid: this.instances.length + 1,
        host: name,
        weight: 1,
        labels: {},
        timeZone: 'UTC',
        maxConcurrentShards,
      },
      journal,
      schedule: true,
      shutdownGraceMilliseconds: 1500,
    });
    return { name, machine, engine, state: 'booting' };
  }

  private observe(path: string, data: string) {
    // The usage figures are the real process's, and decide nothing.
    if (this.verbose && !path.startsWith('/_cluster/usage/')) this.tell(`    ${path} = ${data}`);
    if (path === '/parent/plan' && data.includes('"dependents":["child"]')) this.linkedAt ??= this.clock.now();
    let outcome: ShardOutcome | undefined;
    if (/\/shards\/\d+$/.test(path)) outcome = JSON.parse(data).outcomes.at(-1);
    else if (/\/firings\/[^/]+\/(before|after)$/.test(path)) this.hookOwners.set(path, JSON.parse(data).owner);
    // Only a withdrawn request ends outside the shard's record.
    else if (/\/firings\/[^/]+\/\d+$/.test(path) && data.includes('"cancelled"')) outcome = JSON.parse(data);
    if (!outcome) return;
    const earlier = this.outcomes.get(outcome.id);
    if (earlier && earlier.status !== outcome.status)
      this.complaints.push(`${outcome.id} was recorded as ${earlier.status}, then ${outcome.status}`);
    this.outcomes.set(outcome.id, outcome);
  }
}
