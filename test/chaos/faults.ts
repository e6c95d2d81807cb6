// Each fault resolves once it has been undone. It resolves to false if it found nothing to hit.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Ensemble } from '../support/servers.js';
import type { Dice } from './dice.js';
import type { Host } from './host.js';
import type { Target } from './rig/application.js';

export interface Fault<Victim> {
  readonly kind: string;
  /** How many cards it has in the deck. Those that cost a process start have few. */
  readonly weight: number;
  inflict(victim: Victim, milliseconds: number, dice: Dice): Promise<boolean | void>;
}

const kill = (target: 'application' | 'both') => async (host: Host) => {
  await host.application.kill(target);
  await host.boot();
};

const freeze =
  (target: Target) =>
  async ({ application }: Host, milliseconds: number) => {
    const hit = application.signal(target, 'SIGSTOP');
    await sleep(milliseconds);
    application.signal('both', 'SIGCONT');
    return hit;
  };

const drop =
  (what: 'everything' | 'replies') =>
  async ({ network }: Host, milliseconds: number) => {
    for (const proxy of network) proxy.drop(what);
    await sleep(milliseconds);
    for (const proxy of network) proxy.heal();
  };

export const HOST_FAULTS: Fault<Host>[] = [
  { kind: 'SIGKILL application', weight: 2, inflict: kill('application') },
  { kind: 'SIGKILL keeper', weight: 3, inflict: async ({ application }) => application.signal('keeper', 'SIGKILL') },
  { kind: 'SIGKILL both', weight: 1, inflict: kill('both') },
  { kind: 'SIGSTOP application', weight: 2, inflict: freeze('application') },
  { kind: 'SIGSTOP keeper', weight: 2, inflict: freeze('keeper') },
  { kind: 'SIGSTOP both', weight: 2, inflict: freeze('both') },
  { kind: 'silent drop', weight: 2, inflict: drop('everything') },
  { kind: 'silent drop of replies', weight: 2, inflict: drop('replies') },
  {
    kind: 'blocked event loop',
    weight: 2,
    inflict: ({ application }, time) => application.call('blockEventLoop', time),
  },
];

const killLeader = (followers: number) => async (ensemble: Ensemble, milliseconds: number, dice: Dice) => {
  const leader = await ensemble.leader();
  const follower = dice.pick(ensemble.servers.filter((server) => server !== leader));
  const victims = [leader, follower].slice(0, 1 + followers);
  await Promise.all(victims.map((server) => server.kill()));
  await sleep(milliseconds);
  await Promise.all(victims.map((server) => server.restart()));
  await ensemble.leader();
};

export const ENSEMBLE_FAULTS: Fault<Ensemble>[] = [
  { kind: 'loss of the ZooKeeper leader', weight: 2, inflict: killLeader(0) },
  { kind: 'loss of quorum', weight: 1, inflict: killLeader(1) },
];

export const ROLLING_RESTART: Fault<readonly Host[]> = {
  kind: 'rolling restart',
  weight: 1,
  async inflict(hosts) {
    for (const host of hosts) await host.inTurn(() => host.application.stop().then(() => host.boot()));
  },
};
