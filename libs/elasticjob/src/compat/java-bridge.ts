import type { JobMemory, LiveJob } from '../cluster/live-job.js';
import { Loop } from '../cluster/loop.js';
import type { Scope } from '../cluster/scope.js';
import { ANY_VERSION } from '../registry/registry.js';
import { repeatIfLost } from '../registry/nodes.js';
import { Handover } from './handover.js';
import { isNodeInstance, JavaPaths } from './java-paths.js';
import { JavaTriggers } from './java-triggers.js';
import type { Lane } from './lane.js';
import { Mirror } from './mirror.js';
import { RunningMarks } from './running-marks.js';

/** What the bridge needs of a job's runner. */
export interface BridgeOwner {
  readonly incarnation?: LiveJob & { readonly leader?: object };
  /** Java's instances too. */
  memberIds(): readonly string[];
  update(): void;
}

/** All that one job does for Java ElasticJob and its tools under one session. */
export class JavaBridge {
  private readonly paths: JavaPaths;
  private readonly marks: RunningMarks;
  private readonly handover: Handover;
  private readonly mirror: Mirror;
  private readonly triggers: JavaTriggers;
  private readonly abdication: Loop;
  private mayHoldLeaderNode = false;

  constructor(
    private readonly scope: Scope,
    { name, memory }: { readonly name: string; readonly memory: JobMemory },
    lane: Lane,
    private readonly owner: BridgeOwner,
  ) {
    const paths = (this.paths = new JavaPaths(name));
    const memberIds = (): readonly string[] => owner.memberIds();
    const leading = (): LiveJob | undefined => (this.leads ? this.current() : undefined);
    this.marks = new RunningMarks(scope, name, paths, memory);
    this.handover = new Handover(scope, name, paths, this.marks, {
      current: () => this.current(),
      memberIds,
      standingChanged: () => owner.update(),
    });
    this.mirror = new Mirror(scope, name, paths, lane, { leading, memberIds });
    this.triggers = new JavaTriggers(scope, name, paths, lane, leading);
    this.abdication = new Loop(scope, () => this.abdicate(), name);
  }

  /** Whether it is known yet whose turn it is. */
  get decided(): boolean {
    return this.handover.phase !== 'looking';
  }

  get allowsClaims(): boolean {
    return this.handover.phase === 'running';
  }

  /** Java would give shards to any instance that is listed. */
  get allowsMembership(): boolean {
    return this.allowsClaims || this.handover.phase === 'yielding';
  }

  /** Called when the plan or the list of instances may have changed, before shards act on it. */
  checkForJava(): void {
    this.handover.update();
  }

  /** Called after that, once it is settled who leads. */
  update(): void {
    this.mayHoldLeaderNode ||= this.leads;
    if (this.mayHoldLeaderNode && !this.leads) this.abdication.wake();
    this.mirror.soon();
    this.triggers.update();
  }

  runLasts(item: number, since: number): void {
    if (this.owner.incarnation?.stored.plan.settings.monitorExecution) this.marks.runLasts(item, since);
  }

  stop(): void {
    for (const part of [this.marks, this.handover, this.mirror, this.triggers, this.abdication]) part.stop();
  }

  private get leads(): boolean {
    return this.allowsClaims && this.owner.incarnation?.leader !== undefined;
  }

  private current(): LiveJob | undefined {
    const job = this.owner.incarnation;
    return job?.planIsFresh && !job.gone && !job.stored.plan.removed ? job : undefined;
  }

  private async abdicate(): Promise<void> {
    const { session } = this.scope;
    // Holding the node is what keeps Java from taking shards before all of ours are ready for that.
    const holdsJavaBack = (): boolean => !this.allowsClaims && this.owner.memberIds().some(isNodeInstance);
    if (this.leads || holdsJavaBack()) return;
    await this.mirror.idle();
    // Looked at before each try, since the node may be the next leader's by then.
    await repeatIfLost(async () => {
      if ((await session.exists(this.paths.leader))?.owned && !this.leads)
        await session.remove(this.paths.leader, ANY_VERSION);
    });
    this.mayHoldLeaderNode = this.leads;
  }
}
