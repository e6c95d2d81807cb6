import type { ObservedInstance } from '../history/observed-instance.js';
import { within } from '../history/within.js';
import type { Session } from '../registry/registry.js';
import type { Cancel } from '../support/clock.js';
import type { Alert } from './alert.js';
import { changeIncident, nodeName, removeIncident } from './incident-nodes.js';
import {
  type Incident,
  type IncidentName,
  nextStepTime,
  type Observations,
  type Policy,
  RELAPSE_MILLISECONDS,
  type Step,
  step,
} from './incident.js';

export interface TrackingContext {
  readonly instance: ObservedInstance;
  readonly policy: Policy;
  /** How to tell the incident's channel, if this instance has that channel for that job. */
  senderFor(name: IncidentName): ((incident: Incident, notice: Alert['state']) => void) | undefined;
  forget(name: IncidentName): void;
}

const REGISTRY_MILLISECONDS = 5_000;
/** After a write, observations gather for this long, so that a flapping job cannot flood the registry. */
const REST_MILLISECONDS = 10_000;
/** Longer than a month, so that a monthly job can still recover. It also clears away what no instance can send. */
const ABANDONED_MILLISECONDS = 40 * 24 * 3_600_000;

/** One instance's view of one incident. Every instance that could send its notices takes part; one wins each. */
export class TrackedIncident {
  private incident?: Incident;
  /** Whether `incident` was decided here while the registry was away. */
  private unshared = false;
  private seen?: Observations;
  private restUntil = -Infinity;
  private timer?: Cancel;
  private acting?: Promise<void>;
  private closed = false;

  constructor(
    readonly name: IncidentName,
    private readonly context: TrackingContext,
  ) {}

  /** Whether it is news that this shard is healthy. */
  awaits(item: number, shardCount: number): boolean {
    if (this.acting || this.seen?.fault) return true;
    return this.incident?.open === true && this.incident.items.some((bad) => bad === item || bad >= shardCount);
  }

  get isOpen(): boolean {
    return this.incident?.open === true;
  }

  observe(record: (seen: Observations) => void): void {
    const first = !this.seen;
    record((this.seen ??= { isBad: new Map() }));
    if (first) this.plan();
  }

  /** Takes in what the registry holds. */
  update(stored: Incident | undefined): void {
    if (!this.unshared) this.incident = stored;
    this.plan();
  }

  /** Acts on what is left, so that a failure just before shutdown is still announced. */
  async close(): Promise<void> {
    this.closed = true;
    this.timer?.();
    await this.acting;
    if (this.seen) await this.act();
  }

  private plan(): void {
    this.timer?.();
    if (this.acting || this.closed) return;
    const { clock } = this.context.instance;
    if (!this.incident && !this.seen) return this.context.forget(this.name);
    const wait = this.seen || this.unshared ? 0 : Math.min(this.stepTime(), this.expiryTime()) - clock.now();
    this.timer = clock.after(Math.max(wait, this.restUntil - clock.monotonic()), () => {
      this.acting = this.act().finally(() => {
        this.acting = undefined;
        this.plan();
      });
    });
  }

  private stepTime(): number {
    const { incident, context } = this;
    return incident?.open && context.senderFor(this.name) ? nextStepTime(incident, context.policy) : Infinity;
  }

  private expiryTime(): number {
    const { incident } = this;
    return incident ? incident.changedAt + (incident.open ? ABANDONED_MILLISECONDS : RELAPSE_MILLISECONDS) : Infinity;
  }

  private async act(): Promise<void> {
    const { clock } = this.context.instance;
    const { seen, incident } = this;
    this.seen = undefined;
    const send = this.context.senderFor(this.name);
    const decide = (from: Incident | undefined): Step =>
      send ? step(this.name, from, seen ?? { isBad: new Map() }, clock.now(), this.context.policy) : {};

    if (decide(incident).incident || this.unshared) {
      const result = await this.share(decide).catch(() => this.decideAlone(decide, seen));
      this.incident = result.incident ?? this.incident;
      if (result.incident && result.notice) send?.(result.incident, result.notice);
    } else if (incident && clock.now() >= this.expiryTime()) {
      this.incident = undefined;
      await this.inRegistry((session) => removeIncident(session, nodeName(this.name), incident.changedAt)).catch(
        () => (this.incident ??= incident),
      );
    }
    this.restUntil =
      clock.monotonic() + Math.min(REST_MILLISECONDS, this.context.policy.recoveryAfterMilliseconds || 1);
  }

  private async share(decide: (from: Incident | undefined) => Step): Promise<Step> {
    const own = this.unshared ? this.incident : undefined;
    let waiting = true;
    const decideInTime = (stored: Incident | undefined): Step => {
      if (!waiting) return {};
      return own && own.changedAt > (stored?.changedAt ?? -Infinity)
        ? { incident: own, ...decide(own) }
        : decide(stored);
    };
    try {
      const result = await this.inRegistry((session) => changeIncident(session, nodeName(this.name), decideInTime));
      this.unshared = false;
      this.incident = result.incident;
      return result;
    } finally {
      waiting = false;
    }
  }

  /** Without the registry, a duplicate is better than silence. But only a witness speaks, or every instance would. */
  private decideAlone(decide: (from: Incident | undefined) => Step, seen: Observations | undefined): Step {
    if (!seen && !this.unshared) return {};
    this.unshared = true;
    return decide(this.incident);
  }

  private inRegistry<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    const { clock, engine } = this.context.instance;
    return within(clock, REGISTRY_MILLISECONDS, engine().session().then(work));
  }
}
