import { ElasticJobError, type ElasticJobErrorCode } from '../support/errors.js';
import { LIMITS } from '../support/limits.js';

// ZooKeeper checks UTF-16 units, so it refuses everything beyond the basic plane, emoji included.
// eslint-disable-next-line no-control-regex
const ILLEGAL_IN_ZOOKEEPER = /[\u0000-\u001f\u007f-\u009f\ud800-\uf8ff\ufff0-\uffff]/;

/** Why ZooKeeper would refuse this as the name of a node, if it would. */
export function nodeNameProblem(name: string): string | undefined {
  if (name.trim() === '') return 'it is empty';
  if (name === '.' || name === '..') return 'ZooKeeper reserves it';
  if (name.includes('/')) return 'it contains "/"';
  if (ILLEGAL_IN_ZOOKEEPER.test(name)) return 'ZooKeeper allows no control character or emoji in a name';
  return undefined;
}

export function jobNameProblem(name: string): string | undefined {
  if (Buffer.byteLength(name) > LIMITS.jobNameBytes) return `it is longer than ${LIMITS.jobNameBytes} bytes`;
  if (name === '_cluster') return "that name is reserved for the cluster's own nodes";
  if (name.includes('@-@')) return 'it contains "@-@", which separates the parts of a task id';
  return nodeNameProblem(name);
}

export function checkJobName(name: string, code: ElasticJobErrorCode = 'INVALID_ARGUMENT'): void {
  const problem = typeof name === 'string' ? jobNameProblem(name) : 'it is not text';
  if (problem === undefined) return;
  throw new ElasticJobError(
    code,
    `A job's name cannot be ${JSON.stringify(String(name).slice(0, LIMITS.jobNameBytes))}: ${problem}. ` +
      `Use up to ${LIMITS.jobNameBytes} bytes of text without "/" or "@-@", such as "stockSyncJob".`,
  );
}
