import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { ResolvedModuleOptions } from '../config/module-options.js';
import type { JobOperations } from '../operations/job-operations.js';
import { describeError } from '../support/describe-error.js';
import { ElasticJobError } from '../support/errors.js';
import { LIMITS } from '../support/limits.js';
import type { Logger } from '../support/logger.js';

const COMMAND = 'dump@';
const LONGEST_LINE = COMMAND.length + LIMITS.jobNameBytes + '\r\n'.length;
const IDLE_TIMEOUT = 30_000;
const MOST_CONNECTIONS = 8;

export interface DumpPort {
  readonly port: number;
  close(): Promise<void>;
}

/** Java's format: the root's descendants, with each address replaced by `ip1`, `ip2` and so on. */
function formatDump(nodes: Record<string, string>): string {
  const aliases = new Map<string, string>();
  const alias = (ip: string): string => aliases.get(ip) ?? aliases.set(ip, `ip${aliases.size + 1}`).get(ip)!;
  return Object.entries(nodes)
    .slice(1)
    .map(([path, data]) => `${path} | ${data}\n`)
    .join('')
    .replace(/\b(?:\d{1,3}\.){3}\d{1,3}\b/g, alias);
}

/** Answers Java ElasticJob's `dump@job`. Undefined unless a port is given. */
export async function openDumpPort(
  { enabled, port, host }: ResolvedModuleOptions['dump'],
  operations: Pick<JobOperations, 'dump'>,
  logger: Logger,
): Promise<DumpPort | undefined> {
  if (!enabled || port === undefined) return undefined;
  const sockets = new Set<Socket>();

  const answer = async (line: string): Promise<string> => {
    try {
      return line.startsWith(COMMAND) ? formatDump(await operations.dump(line.slice(COMMAND.length))) : '';
    } catch (error) {
      if (!(error instanceof ElasticJobError && error.code === 'JOB_NOT_FOUND'))
        logger.warn(`The dump port could not answer. ${describeError(error).message}`);
      return '';
    }
  };

  // `echo dump@job | nc` closes its own side before the answer is ready.
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const drop = (): void => void socket.destroy();
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', drop);
    socket.setEncoding('utf8').setTimeout(IDLE_TIMEOUT, drop);
    let received = '';
    const reply = (): void => {
      socket.off('data', take).off('end', reply);
      void answer(received.split(/\r?\n/)[0]!).then((text) => socket.end(text));
    };
    const take = (chunk: string): void => {
      received += chunk;
      if (chunk.includes('\n')) reply();
      else if (received.length > LONGEST_LINE) drop();
    };
    socket.on('data', take).on('end', reply);
  });
  server.maxConnections = MOST_CONNECTIONS;

  await once(server.listen(port, host), 'listening').catch((cause: unknown) => {
    const problem = `dump.port cannot listen on ${host}:${port}: ${describeError(cause).message}`;
    throw new ElasticJobError('INVALID_CONFIGURATION', problem, { cause });
  });
  server.on('error', (error) => logger.warn(`The dump port could not accept a connection. ${error.message}`));
  const bound = (server.address() as AddressInfo).port;
  logger.log(`The dump port listens on ${host}:${bound}.`);
  return {
    port: bound,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        for (const socket of sockets) socket.destroy();
      }),
  };
}
