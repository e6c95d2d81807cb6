import { clusterPaths } from '../cluster/paths.js';
import type { Scope } from '../cluster/scope.js';
import { putNode } from '../registry/nodes.js';
import type { Cancel } from '../support/clock.js';
import type { ProcessState } from './process-state.js';
import { UsageMeter } from './usage-meter.js';

const INTERVAL = 2000;
const BEATS_PER_USAGE = 3;

/** A session's periodic chores. Their cost does not depend on the number of jobs. */
export class Heartbeat {
  private readonly meter: UsageMeter;
  private cancel?: Cancel;
  private beats = 0;

  constructor(
    private readonly scope: Scope,
    private readonly state: ProcessState,
    private readonly hooks: { onBeat(): void; onRestored(): void },
  ) {
    this.meter = new UsageMeter(scope.clock);
    this.schedule(0);
  }

  /** Called on a disconnect, so that this is the first call answered on return, before any claim. */
  checkUponReturn(): void {
    this.state.activeUntil = this.scope.now();
    this.checkForRestore().catch((error) => this.scope.reportFailure(error));
  }

  stop(): void {
    this.cancel?.();
  }

  private schedule(delay: number): void {
    const { clock, ended } = this.scope;
    if (ended) return;
    const due = clock.monotonic() + delay;
    this.cancel = clock.after(delay, () => {
      this.meter.noteDelay(clock.monotonic() - due);
      this.beat()
        .catch((error) => this.scope.reportFailure(error))
        .finally(() => this.schedule(INTERVAL));
    });
  }

  private async checkForRestore(): Promise<void> {
    if (await this.state.pulse.check(this.scope.session, this.state.activeUntil)) this.hooks.onRestored();
  }

  private async beat(): Promise<void> {
    const { scope, state } = this;
    const { session, instanceId, clock } = scope;
    await this.checkForRestore();
    if (scope.ended) return;
    await state.pulse.beat(session);
    state.activeUntil = scope.now() + INTERVAL;
    await state.ownNode.publishOffset(session, instanceId, Math.round(clock.now() - session.serverTime()));
    this.hooks.onBeat();
    if (this.beats++ % BEATS_PER_USAGE > 0) return;
    await putNode(session, clusterPaths.usage(instanceId), JSON.stringify(this.meter.read()), { mode: 'ephemeral' });
  }
}
