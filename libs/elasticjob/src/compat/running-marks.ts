import type { JobMemory } from '../cluster/live-job.js';
import { Loop } from '../cluster/loop.js';
import type { Scope } from '../cluster/scope.js';
import { createNode, removeNode } from '../registry/nodes.js';
import type { JavaPaths } from './java-paths.js';

/** A shorter run stays at its two writes. */
const SHOWN_AFTER = 1000;

/**
 * Java's `running` nodes for this instance's runs: for its tools, and so that a Java leader waits for them. They hold
 * no data, since a Java instance that starts alone fails over every one that names somebody else.
 */
export class RunningMarks {
  private readonly loop: Loop;
  /** By the promise that stands for a run in `unwinding`. */
  private readonly startedAt = new WeakMap<Promise<void>, number>();
  private readonly marked = new Set<number>();
  private readonly awaited = new WeakSet<Promise<void>>();
  private javaPresent = false;

  constructor(
    private readonly scope: Scope,
    jobName: string,
    private readonly paths: JavaPaths,
    private readonly memory: JobMemory,
  ) {
    this.loop = new Loop(scope, () => this.step(), jobName);
  }

  runLasts(item: number, since: number): void {
    this.startedAt.set(this.memory.unwinding.get(item)!, since);
    this.loop.wakeBy(since + SHOWN_AFTER);
  }

  /** While Java is there every run is marked at once. Resolves when that is done, and tells whether it worked. */
  async setJavaPresent(present: boolean): Promise<boolean> {
    this.javaPresent = present;
    this.loop.wake();
    await this.loop.idle();
    return [...this.memory.unwinding.keys()].every((item) => this.marked.has(item));
  }

  stop(): void {
    this.loop.stop();
  }

  private async step(): Promise<void> {
    const { scope, paths, marked } = this;
    const now = scope.now();
    const wanted = new Set<number>();
    for (const [item, returned] of this.memory.unwinding) {
      const due = (this.startedAt.get(returned) ?? Infinity) + SHOWN_AFTER;
      if (!this.javaPresent && now < due) this.loop.wakeBy(due);
      else {
        wanted.add(item);
        if (!this.awaited.has(returned)) void returned.then(this.loop.wake);
        this.awaited.add(returned);
      }
    }
    const unmark = async (item: number): Promise<void> => {
      await removeNode(scope.session, paths.shard(item, 'running'));
      marked.delete(item);
    };
    const mark = async (item: number): Promise<void> => {
      const path = paths.shard(item, 'running');
      // A shard's node that came back empty would read as an operator's resume, so the mirror makes it if it can.
      const below = this.javaPresent ? paths.root : paths.shard(item);
      const result = await createNode(scope.session, path, '', { mode: 'ephemeral', below });
      if (result === 'created' || (await scope.session.exists(path, this.loop.wake))?.owned) marked.add(item);
    };
    await Promise.all([
      ...[...marked].filter((item) => !wanted.has(item)).map(unmark),
      ...[...wanted].filter((item) => !marked.has(item)).map(mark),
    ]);
  }
}
