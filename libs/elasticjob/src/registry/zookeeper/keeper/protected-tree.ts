import type { RegistryNode } from '../../registry.js';
import { type Answer, type Call, type CreateCall, isRead, type ReadCall } from '../protocol.js';
import { Fifo } from '../../../support/fifo.js';
import { type Drafts, isDraft } from './drafts.js';
import { ask, type Tree } from './tree.js';

interface Task {
  readonly call: Call;
  readonly done: (answer: Answer) => void;
}

function kindOf({ call }: Task): 'read' | 'create' | 'write' {
  if (isRead(call)) return 'read';
  return call[0] === 'create' ? 'create' : 'write';
}

/**
 * The tree for a session with a digest, where a create takes three steps and a read may have to wait for someone else's.
 * To keep the order of calls and still pipeline them, it runs them in waves: consecutive calls of one kind go together,
 * and the next wave starts when they are done.
 */
export class ProtectedTree implements Tree {
  private readonly tasks: Fifo<Task> = new Fifo();
  private busy: boolean = false;

  constructor(
    private readonly open: Tree,
    private readonly drafts: Drafts,
  ) {}

  run(call: Call, done: (answer: Answer) => void): void {
    this.tasks.push({ call, done });
    if (this.busy) return;
    this.busy = true;
    queueMicrotask(() => void this.runWaves());
  }

  private async runWaves(): Promise<void> {
    for (let first = this.tasks.peek(); first; first = this.tasks.peek()) {
      const kind = kindOf(first);
      const wave: Task[] = [];
      const paths = new Set<string>();
      for (let next: Task | undefined = first; next && kindOf(next) === kind; next = this.tasks.peek()) {
        // A second create of one path would take over the first one's draft.
        if (next.call[0] === 'create' && next.call[3] !== 'ephemeral-sequential' && paths.has(next.call[1])) break;
        paths.add(next.call[1]);
        wave.push(this.tasks.shift()!);
      }
      await this[kind](wave);
    }
    this.busy = false;
  }

  private async create(wave: Task[]): Promise<void> {
    const answers = wave.map(({ call }) => this.drafts.create(call as CreateCall));
    for (const [index, answer] of answers.entries()) wave[index]!.done(await answer);
  }

  private async write(wave: Task[]): Promise<void> {
    // Only these versions can match a draft, which may not be protected yet.
    const risky = wave.filter(({ call }) => call[0] === 'set' && call[3] <= 0);
    if (risky.length > 0) await Promise.all(risky.map(({ call }) => this.drafts.settle(call[1])));
    await Promise.all(wave.map(({ call, done }) => ask(this.open, call).then(done)));
  }

  /** An answer is passed on the moment that it arrives or not at all, so that no watch event overtakes it. */
  private async read(wave: Task[]): Promise<void> {
    for (let left = wave; left.length > 0;) {
      const again: Task[] = [];
      const drafts: string[] = [];
      const attempt = (task: Task, resolve: () => void): void => {
        const [operation, path, watch, presumed] = task.call as ReadCall;
        // Only its data shows that a node is a draft.
        this.open.run([operation === 'exists' ? 'get' : operation, path, watch, presumed], (answer) => {
          const node = operation !== 'children' && answer[0] === 'value' && (answer[1] as RegistryNode | null);
          if (node && isDraft(node)) drafts.push(path);
          if (drafts.length > 0) again.push(task);
          else task.done(node && operation === 'exists' ? ['value', node.stat] : answer);
          resolve();
        });
      };
      await Promise.all(left.map((task) => new Promise<void>((resolve) => attempt(task, resolve))));
      await Promise.all(drafts.map((path) => this.drafts.settle(path)));
      left = again;
    }
  }
}
