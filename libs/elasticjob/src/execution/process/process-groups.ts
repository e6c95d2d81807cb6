import { type ChildProcess, spawn, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import type { Cancel, Clock } from '../../support/clock.js';
import type { RunControl } from '../job-handler.js';
import type { JobSignal } from '../sharding-context.js';
import { killGroup } from './kill-group.js';
import type { Watchdog } from './watchdog.js';

/** Between asking a process to stop and killing it. */
const KILL_GRACE_MILLISECONDS = 2000;
/** How long output is awaited from a descendant that has left the group. */
const OUTPUT_GRACE_MILLISECONDS = 1000;

export interface ProcessRequest {
  readonly program: string;
  readonly args: readonly string[];
  /** Added to this process's environment. */
  readonly env: Readonly<Record<string, string>>;
  readonly stdio: StdioOptions;
  readonly signal: JobSignal;
  readonly control: RunControl;
  /** Default: SIGTERM to the group. */
  readonly askToStop?: (child: ChildProcess) => void;
}

export interface Exit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was killed by ${signal}` : `exited with code ${code}`;
}

/** Starts a run's process in a group of its own, so that nothing it starts outlives the run or the application. */
export class ProcessGroups {
  constructor(
    private readonly clock: Clock,
    private readonly watchdog: Watchdog,
  ) {}

  /** `exit` settles once the group is gone and its output is read. */
  start(request: ProcessRequest): { child: ChildProcess; exit: Promise<Exit> } {
    request.signal.throwIfAborted();
    this.watchdog.start();
    const { program, args, env, stdio } = request;
    const child = spawn(program, args, { stdio, detached: true, env: { ...process.env, ...env } });
    return { child, exit: child.pid ? this.supervise(child, child.pid, request) : failedToStart(child, program) };
  }

  private async supervise(child: ChildProcess, groupId: number, request: ProcessRequest): Promise<Exit> {
    const { signal, control, askToStop = () => killGroup(groupId, 'SIGTERM') } = request;
    const kill = (): void => killGroup(groupId, 'SIGKILL');
    const undo: Cancel[] = [this.watchdog.guard(groupId)];
    const onAbort = (): void => {
      // Without the lease, another instance may be about to start this shard.
      if (signal.reason?.kind === 'lease-lost') return kill();
      askToStop(child);
      undo.push(this.clock.after(KILL_GRACE_MILLISECONDS, kill));
    };
    try {
      undo.push(control.guardProcessGroup(groupId));
      signal.addEventListener('abort', onAbort);
      child.once('exit', () => {
        kill();
        undo.push(this.clock.after(OUTPUT_GRACE_MILLISECONDS, () => child.stdio.forEach((pipe) => pipe?.destroy())));
      });
      const [code, killedBy] = (await once(child, 'close')) as [Exit['code'], Exit['signal']];
      return { code, signal: killedBy };
    } catch (error) {
      kill();
      throw error;
    } finally {
      signal.removeEventListener('abort', onAbort);
      undo.forEach((cancel) => cancel());
    }
  }
}

async function failedToStart(child: ChildProcess, program: string): Promise<never> {
  const [error] = (await once(child, 'error')) as [NodeJS.ErrnoException];
  const causes: Record<string, string> = { ENOENT: 'it was not found', EACCES: 'it is not executable' };
  throw new Error(`Could not start ${program}: ${causes[error.code ?? ''] ?? error.message}`);
}
