import type { StatePaths } from '../cluster/paths.js';
import type { Session, Watcher } from '../registry/registry.js';
import type { Unreadable } from '../registry/stored.js';
import { readRequest, type Request, scheduledTimeOf } from './request.js';

/** A job's open firings. */
export interface Queue {
  /** By id, oldest first. */
  readonly requests: ReadonlyMap<string, Request>;
  /** The fire times of the scheduled firings that someone awaits, by id. */
  readonly scheduled: ReadonlyMap<string, number>;
  readonly unreadable: ReadonlyMap<string, Unreadable>;
}

export const EMPTY_QUEUE: Queue = { requests: new Map(), scheduled: new Map(), unreadable: new Map() };

/** A request never changes, so those in `known` are not read again. */
export async function readQueue(session: Session, paths: StatePaths, known?: Queue, watcher?: Watcher): Promise<Queue> {
  const requests: Request[] = [];
  const scheduled = new Map<string, number>();
  const unreadable = new Map<string, Unreadable>();
  const reads: Promise<void>[] = [];
  for (const id of (await session.children(paths.queue, watcher)) ?? []) {
    const [request, time] = [known?.requests.get(id), scheduledTimeOf(id)];
    if (request) requests.push(request);
    else if (time !== undefined) scheduled.set(id, time);
    else {
      const take = (read: Request | Unreadable | undefined): void => {
        if (typeof read === 'object') requests.push(read);
        else if (read) unreadable.set(id, read);
      };
      reads.push(readRequest(session, paths, id).then(take));
    }
  }
  await Promise.all(reads);
  requests.sort((a, b) => a.order - b.order || a.scheduledTime - b.scheduledTime);
  return { requests: new Map(requests.map((request) => [request.id, request])), scheduled, unreadable };
}
