import type { RunControl, RunHandler } from '../job-handler.js';
import { describeExit, type ProcessGroups } from '../process/process-groups.js';
import type { ShardingContext } from '../sharding-context.js';
import { splitCommandLine } from './command-line.js';
import { contextJson } from './context-json.js';
import { forwardOutput } from './forward-output.js';
import type { DeclaredJob, JobTypeProvider } from './job-type.js';

const QUOTED_ERROR_CHARACTERS = 500;

/** Runs a program with the context as its last argument. */
export class ScriptJobType implements JobTypeProvider {
  constructor(private readonly processes: ProcessGroups) {}

  createHandler({ props }: DeclaredJob): RunHandler {
    const [program, ...args] = splitCommandLine(props['script.command.line'] ?? '');
    if (!program) throw new Error('props "script.command.line" is required: the program to run and its arguments');
    return (context, control) => this.run(program, args, context, control);
  }

  private async run(program: string, args: string[], context: ShardingContext, control: RunControl): Promise<void> {
    const { child, exit } = this.processes.start({
      program,
      args: [...args, contextJson(context)],
      env: {
        JOB_SCHEDULED_TIME: context.scheduledTime.toISOString(),
        JOB_ATTEMPT: String(context.attempt),
        JOB_FENCING_TOKEN: String(context.fencingToken),
      },
      stdio: ['ignore', 'pipe', 'pipe'],
      signal: context.signal,
      control,
    });
    let lastError = '';
    if (child.stdout) forwardOutput(child.stdout, (text) => context.log.info(text));
    if (child.stderr) {
      forwardOutput(child.stderr, (text) => {
        context.log.warn(text);
        lastError = text.slice(text.lastIndexOf('\n') + 1).slice(-QUOTED_ERROR_CHARACTERS) || lastError;
      });
    }
    const ended = await exit;
    context.signal.throwIfAborted();
    // The arguments are left out, since they may hold a credential.
    if (ended.code !== 0) throw new Error(`${program} ${describeExit(ended)}${lastError && `: ${lastError}`}`);
  }
}
