import { z } from 'zod';
import { changeNode } from '../registry/nodes.js';
import type { Session, Watcher } from '../registry/registry.js';
import { decode, FORMAT, newerFormatMessage, type Unreadable } from '../registry/stored.js';
import { ElasticJobError } from '../support/errors.js';
import { clusterPaths } from './paths.js';

const stampSchema = z.object({
  format: z.literal(FORMAT),
  /** Changes only when the namespace is wiped. */
  epoch: z.string(),
  environment: z.string().optional(),
  /** The tree was restored from a backup. What was due up to this time may have run, though no record says so. */
  forgottenUntil: z.number(),
});

/** What holds for a whole namespace. */
export type Stamp = z.infer<typeof stampSchema>;

function decodeStamp(data: string | undefined): Stamp | undefined {
  const stamp = decode(stampSchema, data ?? '');
  if (stamp === 'newer') throw new ElasticJobError('NEWER_FORMAT', newerFormatMessage(clusterPaths.stamp));
  return stamp === 'garbled' ? undefined : stamp;
}

async function readStamp(session: Session): Promise<Stamp | undefined> {
  return decodeStamp((await session.get(clusterPaths.stamp))?.data);
}

function checkEnvironment(stamp: Stamp | undefined, environment: string | undefined): void {
  if (stamp?.environment === undefined || stamp.environment === environment) return;
  const own = environment === undefined ? 'no environment' : `the environment "${environment}"`;
  throw new ElasticJobError(
    'INVALID_CONFIGURATION',
    `This namespace belongs to the environment "${stamp.environment}", but this instance has ${own}. Use another namespace, or correct the option "environment".`,
  );
}

/** Reads the stamp, and puts back the known one if it was deleted or garbled. */
export async function keepStamp(
  session: Session,
  known: Stamp,
  watcher: Watcher,
): Promise<{ stamp: Stamp; fault?: Unreadable }> {
  const stamp = decode(stampSchema, (await session.get(clusterPaths.stamp, watcher))?.data ?? '');
  if (typeof stamp === 'object') return { stamp };
  return { stamp: stamp === 'newer' ? known : await putStamp(session, known, true), fault: stamp };
}

/** A client with no environment, such as the command line, may operate any namespace. It stamps none. */
export async function checkStamp(session: Session, environment: string | undefined): Promise<void> {
  const stamp = await readStamp(session);
  if (environment !== undefined) checkEnvironment(stamp, environment);
}

export async function checkMayJoin(session: Session, environment: string | undefined): Promise<void> {
  checkEnvironment(await readStamp(session), environment);
}

/** Checks that a worker may join, and leaves its environment and what it knows of a restore. */
export async function putStamp(session: Session, own: Omit<Stamp, 'format'>, joinedBefore: boolean): Promise<Stamp> {
  let stamp!: Stamp;
  await changeNode(session, clusterPaths.stamp, (data) => {
    const stored = decodeStamp(data);
    // The deploy that first sets an environment must not lock out the instances that it is replacing.
    if (!joinedBefore || own.environment !== undefined) checkEnvironment(stored, own.environment);
    stamp = {
      format: FORMAT,
      epoch: stored?.epoch ?? own.epoch,
      environment: stored?.environment ?? own.environment,
      forgottenUntil: Math.max(stored?.forgottenUntil ?? 0, own.forgottenUntil),
    };
    return JSON.stringify(stamp);
  });
  return stamp;
}
