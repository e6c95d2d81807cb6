import { type RunningConsole, type StandaloneConsoleOptions, startConsole } from 'nestjs-elasticjob/console';

/** On loopback, at CONSOLE_PORT or 8088, unless another program has it. */
export function serveConsole(options: StandaloneConsoleOptions): Promise<RunningConsole> {
  const port = process.env.CONSOLE_PORT ? Number(process.env.CONSOLE_PORT) : undefined;
  return startConsole({ ...options, port }).catch((error: Error) => {
    if ((error.cause as NodeJS.ErrnoException | undefined)?.code !== 'EADDRINUSE') throw error;
    return startConsole({ ...options, port: 0 });
  });
}
