import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { freePort, LOOPBACK } from './servers/ports.js';

export interface TcpProxy {
  /** `host:port` to give to the client. */
  readonly address: string;
  readonly port: number;
  /** Closes every connection once. New ones work. */
  reset(): void;
  /** Closes every connection and each new one, until healed. */
  cut(): void;
  /** Discards traffic and closes nothing, until healed. With `replies`, requests still reach the server. */
  drop(what?: 'everything' | 'replies'): void;
  /** Also closes the connections that lost traffic, since their streams have a hole. */
  heal(): void;
  stop(): Promise<void>;
}

/** Stands between a client and a server on a loopback port, to stage network faults. */
export async function startTcpProxy(targetPort: number): Promise<TcpProxy> {
  let fault: 'none' | 'cut' | 'everything' | 'replies' = 'none';
  const sockets = new Set<Socket>();
  const damaged = new Set<Socket>();
  const closeAll = (all: Set<Socket>): void => {
    all.forEach((socket) => socket.destroy());
    all.clear();
  };

  function forward(from: Socket, to: Socket, isDropping: () => boolean): void {
    sockets.add(from);
    from.on('data', (chunk) => (isDropping() ? damaged.add(from).add(to) : to.write(chunk)));
    from.on('error', () => from.destroy());
    from.on('close', () => {
      sockets.delete(from);
      if (isDropping()) damaged.add(to);
      else to.end();
    });
  }

  const server = createServer({ noDelay: true }, (client) => {
    if (fault === 'cut') return void client.destroy();
    const upstream = connect({ port: targetPort, host: LOOPBACK, noDelay: true });
    forward(client, upstream, () => fault === 'everything');
    forward(upstream, client, () => fault === 'everything' || fault === 'replies');
  });
  const port = await freePort();
  await once(server.listen(port, LOOPBACK), 'listening');

  return {
    address: `${LOOPBACK}:${port}`,
    port,
    reset: () => closeAll(sockets),
    cut() {
      fault = 'cut';
      closeAll(sockets);
    },
    drop: (what = 'everything') => void (fault = what),
    heal() {
      fault = 'none';
      closeAll(damaged);
    },
    async stop() {
      closeAll(sockets);
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
