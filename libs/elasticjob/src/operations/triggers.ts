import { jobPaths, type StatePaths } from '../cluster/paths.js';
import type { StoredPlan } from '../cluster/plan-store.js';
import { timeZoneOf } from '../cluster/plan.js';
import { isNodeInstance } from '../compat/java-paths.js';
import { nodeNameProblem } from '../config/job-name.js';
import { readQueue } from '../firing/queue.js';
import { KEYED_PREFIX, readRequest, storeRequest } from '../firing/request.js';
import { itemsWithResult, readFiring, readResults } from '../firing/results.js';
import type { Session, Watcher } from '../registry/registry.js';
import { createSchedule } from '../schedule/create-schedule.js';
import type { ShardOutcome } from '../shard/outcome.js';
import { ElasticJobError } from '../support/errors.js';
import { derivedId, randomId } from '../support/ids.js';
import { LIMITS } from '../support/limits.js';
import type { BackfillOptions, TriggerOptions } from './job-operations.js';
import { checkItems, invalid, type OperationContext } from './operation-context.js';
import type { QueuedRequest } from './views.js';

export interface StoredTrigger {
  readonly id: string;
  readonly scheduledTime: number;
}

function timeOf(jobName: string, option: string, date: Date): number {
  const time = typeof date?.getTime === 'function' ? date.getTime() : NaN;
  if (Number.isNaN(time)) throw invalid(jobName, `${option} must be a valid Date, not ${String(date)}.`);
  return time;
}

function checkText(jobName: string, option: string, text: string | undefined): void {
  if (text === undefined) return;
  if (typeof text !== 'string') throw invalid(jobName, `${option} must be a string, not a ${typeof text}.`);
  const bytes = Buffer.byteLength(text);
  if (bytes > LIMITS.parameterBytes) {
    throw new ElasticJobError(
      'LIMIT_EXCEEDED',
      `Job "${jobName}": ${option} takes ${bytes} bytes; the limit is ${LIMITS.parameterBytes}.`,
    );
  }
}

export function checkTrigger(stored: StoredPlan, options: TriggerOptions): void {
  checkText(stored.jobName, 'parameter', options.parameter);
  checkText(stored.jobName, 'idempotencyKey', options.idempotencyKey);
  if (options.idempotencyKey === '') throw invalid(stored.jobName, 'idempotencyKey must not be empty.');
  checkItems(stored, options.items);
}

/** The times of the job's present schedule in a range, both ends included. */
export function fireTimesBetween({ jobName, plan }: StoredPlan, options: BackfillOptions): number[] {
  const [from, to] = [timeOf(jobName, 'from', options.from), timeOf(jobName, 'to', options.to)];
  if (from > to) throw invalid(jobName, 'from must not be after to.');
  const schedule = createSchedule({ ...plan.settings, timeZone: timeZoneOf(plan) });
  if (!schedule) throw invalid(jobName, 'only a job with a cron or a fixed rate has fire times to back-fill.');
  const times: number[] = [];
  for (let time = schedule.next(from - 1); time !== undefined && time <= to; time = schedule.next(time)) {
    if (times.push(time) > LIMITS.backfillFirings) {
      throw new ElasticJobError(
        'LIMIT_EXCEEDED',
        `Job "${jobName}": the range holds more than ${LIMITS.backfillFirings} fire times. Back-fill it in parts.`,
      );
    }
  }
  return times;
}

/** Queues one request for each of `times`, in that order, or one request when there are none. */
export async function storeTriggers(
  context: OperationContext,
  stored: StoredPlan,
  options: TriggerOptions,
  actor: string,
  times?: readonly number[],
): Promise<StoredTrigger[]> {
  const { session } = context;
  const { jobName, paths } = stored;
  const { parameter, idempotencyKey, scheduledTime } = options;
  const items = checkItems(stored, options.items);
  const wanted = times ?? [
    scheduledTime === undefined ? context.now() : timeOf(jobName, 'scheduledTime', scheduledTime),
  ];
  const triggers = wanted.map((time) => {
    const id =
      idempotencyKey === undefined
        ? `run-${randomId(context.random, 16)}`
        : KEYED_PREFIX + derivedId(idempotencyKey, times ? time : '');
    return { id, scheduledTime: time };
  });
  const [queue, ...earlier] = await Promise.all([
    session.exists(paths.queue),
    ...triggers.map(({ id }) =>
      idempotencyKey === undefined ? Promise.resolve(undefined) : earlierTime(session, paths, id),
    ),
  ]);
  if ((queue?.childCount ?? 0) + earlier.filter((time) => time === undefined).length > LIMITS.queuedRequests) {
    throw new ElasticJobError(
      'LIMIT_EXCEEDED',
      `Job "${jobName}" has ${queue?.childCount} requests queued; the limit is ${LIMITS.queuedRequests}.`,
    );
  }
  const store = async (trigger: StoredTrigger, index: number): Promise<StoredTrigger> => {
    const known = earlier[index];
    if (known !== undefined) return { id: trigger.id, scheduledTime: known };
    const request = { source: 'MANUAL', scheduledTime: trigger.scheduledTime, parameter, items, actor } as const;
    if (!(await storeRequest(context, stored, trigger.id, request)))
      throw new ElasticJobError('JOB_NOT_FOUND', `Job "${jobName}" has been removed.`);
    return trigger;
  };
  // The first may have to create the queue, and the others must not overtake it.
  const first = await Promise.all(triggers.slice(0, 1).map(store));
  return [...first, ...(await Promise.all(triggers.slice(1).map((trigger, index) => store(trigger, index + 1))))];
}

/** The scheduled time of an earlier request with this id. The queue is read first, as a request leaves it last. */
async function earlierTime(session: Session, paths: StatePaths, id: string): Promise<number | undefined> {
  const [request, items] = await Promise.all([readRequest(session, paths, id), itemsWithResult(session, paths, id)]);
  if (typeof request === 'object') return request.scheduledTime;
  return (await readResults(session, paths, id, [...items].slice(0, 1)))[0]?.scheduledTime;
}

export async function listQueued({ session }: OperationContext, { paths }: StoredPlan): Promise<QueuedRequest[]> {
  const requests = [...(await readQueue(session, paths)).requests.values()];
  const states = await Promise.all(requests.map(({ id }) => readFiring(session, paths, id)));
  return requests
    .filter((_, index) => !states[index]?.cancelled && !states[index]?.complete)
    .map(({ id, source, time, scheduledTime, parameter, items, actor }) => ({
      id,
      source,
      requestedAt: time,
      scheduledTime,
      parameter,
      items,
      actor,
    }));
}

export function requestNotFound(jobName: string, id: string): ElasticJobError {
  return new ElasticJobError(
    'REQUEST_NOT_FOUND',
    `Job "${jobName}" has no request "${id}". A finished one is forgotten after an hour.`,
  );
}

export function checkRequestId(jobName: string, id: string): void {
  if (typeof id !== 'string' || nodeNameProblem(id)) throw requestNotFound(jobName, id);
}

/** Whether the firing is over, with its hook and its dependents seen to. `watcher` hears when that may have changed. */
export async function isComplete(
  session: Session,
  stored: StoredPlan,
  id: string,
  watcher?: Watcher,
): Promise<boolean> {
  const { jobName, paths, plan } = stored;
  checkRequestId(jobName, id);
  const [queued, firing, members] = await Promise.all([
    session.exists(paths.queued(id)),
    readFiring(session, paths, id, watcher),
    session.children(jobPaths.instances(jobName), watcher),
  ]);
  if (!queued && !firing) throw requestNotFound(jobName, id);
  if (!queued || firing?.complete) return true;
  // Watched only while it is there: the server would keep a watch on a deleted request for ever.
  if (watcher && !(await session.exists(paths.queued(id), watcher))) watcher();
  if (members?.some(isNodeInstance)) return false;
  // With no leader to conclude it, the outcomes are all that there is to wait for.
  const [request, reported] = await Promise.all([
    readRequest(session, paths, id),
    itemsWithResult(session, paths, id, watcher),
  ]);
  return (
    typeof request === 'object' && reported.size > 0 && reported.size >= (request.items?.length ?? plan.layout.total)
  );
}

export async function outcomesOf(session: Session, { paths }: StoredPlan, id: string): Promise<ShardOutcome[]> {
  return readResults(session, paths, id, await itemsWithResult(session, paths, id));
}
