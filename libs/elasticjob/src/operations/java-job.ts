import { type PlanReading, readPlan } from '../cluster/plan-store.js';
import { isJavaInstance, JavaPaths } from '../compat/java-paths.js';
import { ElasticJobError } from '../support/errors.js';
import type { Session } from '../registry/registry.js';

const NO_RECORDS = 'Java ElasticJob keeps no record of a trigger or its outcomes.';

/** What Java's protocol has no way to do, with the reason. */
export const JAVA_UNSUPPORTED = {
  backfill: 'Java ElasticJob cannot run a job for a past fire time.',
  cancel: 'Java ElasticJob cannot abort a run.',
  reset: 'Java ElasticJob does not store what the code declares.',
  upsert: 'The name belongs to a job of Java ElasticJob.',
  outcomes: NO_RECORDS,
  result: NO_RECORDS,
} as const;

/** A job that Java ElasticJob runs now, or that only Java has ever run. Its truth is in Java's nodes. */
export interface JavaJob {
  readonly jobName: string;
  readonly paths: JavaPaths;
  readonly instanceIds: string[];
}

export interface FoundJob {
  /** Set if the job is Java's, whatever its plan says. */
  readonly java?: JavaJob;
  readonly reading: PlanReading;
  readonly memberIds: readonly string[];
}

export async function findJob(session: Session, jobName: string): Promise<FoundJob> {
  const paths = new JavaPaths(jobName);
  const [memberIds = [], reading] = await Promise.all([session.children(paths.instances), readPlan(session, jobName)]);
  const instanceIds = memberIds.filter(isJavaInstance).sort();
  const isJavas = instanceIds.length > 0 || (!reading.stat && (await session.exists(paths.config)));
  return { java: isJavas ? { jobName, paths, instanceIds } : undefined, reading, memberIds };
}

export function unsupported(jobName: string, reason: string): ElasticJobError {
  return new ElasticJobError('UNSUPPORTED', `Job "${jobName}": ${reason}`);
}
