import { it } from '@jest/globals';
import { Cluster, type ClusterOptions } from '../chaos/rig/cluster.js';
import { PATIENCE_MILLISECONDS } from '../chaos/rig/until.js';

/** For tests that wait for a session to expire. */
export const SHORT_SESSION = 4_000;
/** For tests in which none may. */
export const LONG_SESSION = 60_000;

export const EVERY_SECOND = '* * * * * ?';

interface Stage {
  cluster(options: ClusterOptions): Cluster;
  own<Server extends { stop(): Promise<void> }>(starting: Promise<Server>): Promise<Server>;
}

/** A test that runs alongside the others of its file, since each mostly waits. It ends whatever it started. */
export function scenario(name: string, play: (stage: Stage) => Promise<void>) {
  const test = async () => {
    const cleanUps = [];
    try {
      await play({
        cluster(options) {
          const cluster = new Cluster(options);
          cleanUps.push(() => cluster.close());
          return cluster;
        },
        async own(starting) {
          const server = await starting;
          cleanUps.push(() => server.stop());
          return server;
        },
      });
    } finally {
      for (const cleanUp of cleanUps.reverse()) await cleanUp();
    }
  };
  it.concurrent(name, test, 2 * PATIENCE_MILLISECONDS);
}

export const after = (time: number) => (other: number) => other > time;
