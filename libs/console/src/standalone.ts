import { once } from 'node:events';
import { createServer as createHttpServer, type Server } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { z } from 'zod';
import type { JobOperations } from '../../elasticjob/src/operations/job-operations.js';
import { systemClock } from '../../elasticjob/src/support/clock.js';
import { describeError } from '../../elasticjob/src/support/describe-error.js';
import { ElasticJobError } from '../../elasticjob/src/support/errors.js';
import type { Logger } from '../../elasticjob/src/support/logger.js';
import { createApiToken } from './auth/credentials.js';
import { closeClusters, openClusters } from './clusters/open-clusters.js';
import { type ConsoleOptions, consoleOptionsSchema, resolveConsoleOptions } from './console-options.js';
import { createConsoleHandler } from './http/handler.js';

/** Options of `startConsole`. */
export interface StandaloneConsoleOptions extends ConsoleOptions {
  /** An application's `ElasticJobService`. Give this, `clusters` or both. */
  operations?: JobOperations;
  /** Default: 8088. 0 picks a free one. */
  port?: number;
  /** Default: 127.0.0.1. Any but a loopback address needs `users`. */
  host?: string;
  /** A certificate chain and its key, in PEM. */
  tls?: { cert: string | Buffer; key: string | Buffer };
  /** Default: the global `console`. */
  logger?: Logger;
}

/** A console that `startConsole` has started. */
export interface RunningConsole {
  readonly url: string;
  /** Opening it logs in as an operator. Absent when `users` are configured. */
  readonly loginUrl?: string;
  close(): Promise<void>;
}

const pem = z.union([z.string(), z.instanceof(Buffer)]);

const standaloneSchema = consoleOptionsSchema
  .extend({
    port: z.int().min(0).max(65_535).default(8088),
    host: z.string().min(1).default('127.0.0.1'),
    tls: z.strictObject({ cert: pem, key: pem }).optional(),
  })
  .refine(({ host, users }) => users.length > 0 || /^(localhost|::1|127(\.\d+){3})$/.test(host), {
    path: ['host'],
    error: 'to listen beyond loopback, configure users',
  });

/** Serves the console on a port of its own. */
export async function startConsole({
  operations,
  logger = console,
  ...given
}: StandaloneConsoleOptions): Promise<RunningConsole> {
  const { port, host, tls, ...options } = resolveConsoleOptions(standaloneSchema, given);
  const clusters = await openClusters(options, { operations, logger, watch: true });
  let server: Server;
  try {
    server = tls ? createHttpsServer(tls) : createHttpServer();
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    await closeClusters(clusters);
    const message = `The console cannot listen on ${host}:${port}: ${describeError(cause).message}`;
    throw new ElasticJobError('INVALID_CONFIGURATION', message, { cause });
  }

  const boundPort = (server.address() as AddressInfo).port;
  const link = options.users.length === 0 ? createApiToken() : undefined;
  const handle = createConsoleHandler({
    ...options,
    link: link && { name: 'local', role: 'operator', tokenHash: link.tokenHash },
    // Browsers share cookies among the ports of a host.
    cookieName: `elasticjob-${boundPort}`,
    clusters,
    clock: systemClock,
    logger,
  });
  const listener = getRequestListener(
    (request, { incoming }) => handle(request, { address: incoming.socket.remoteAddress ?? '' }),
    { overrideGlobalObjects: false },
  );
  server.on('request', (request, response) => void listener(request, response));

  const url = `${tls ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${boundPort}/`;
  return {
    url,
    loginUrl: link && `${url}api/login?token=${link.token}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await Promise.all([closed, closeClusters(clusters)]);
    },
  };
}
