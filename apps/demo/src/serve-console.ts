import { type RunningConsole, type StandaloneConsoleOptions, startConsole } from 'nestjs-elasticjob/console';

/** On loopback, at the usual port unless another program has it. */
export function serveConsole(options: StandaloneConsoleOptions): Promise<RunningConsole> {
  return startConsole(options).catch((error: Error) => {
    if ((error.cause as NodeJS.ErrnoException | undefined)?.code !== 'EADDRINUSE') throw error;
    return startConsole({ ...options, port: 0 });
  });
}
