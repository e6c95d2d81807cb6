import { ElasticJobError } from '../support/errors.js';
import type { CreateMode } from './registry.js';

/** ZooKeeper drops the connection at a request of 1 MiB. */
const MAX_WRITE_BYTES = 1_000_000;

// eslint-disable-next-line no-control-regex -- these are the characters that ZooKeeper refuses
const NODE_PATH = /^(?:\/(?!\.\.?(?:\/|$))[^/\u0000-\u001f\u007f-\u009f\ud800-\uf8ff\ufff0-\uffff]+)+$/;

export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/')) || '/';
}

/** The path on the server of a path within a namespace. */
export function below(root: string, path: string): string {
  return path === '/' ? root : root + path;
}

/** The path on the server of a namespace, which may be nested and have slashes around it. */
export function namespaceRoot(namespace: string): string {
  const root = `/${namespace.split('/').filter(Boolean).join('/')}`;
  if (NODE_PATH.test(root)) return root;
  throw new ElasticJobError(
    'INVALID_CONFIGURATION',
    `The namespace ${JSON.stringify(namespace)} is not a ZooKeeper node name. Use a name such as "elastic-job".`,
  );
}

/** Why a call must not reach the server, if there is a reason. */
export function refusalOf(path: string, data: string = '', mode?: CreateMode): ElasticJobError | undefined {
  // A UTF-16 unit takes at most three bytes, so most calls need no counting.
  if ((path.length + data.length) * 3 > MAX_WRITE_BYTES) {
    const bytes = Buffer.byteLength(path) + Buffer.byteLength(data);
    if (bytes > MAX_WRITE_BYTES) {
      const message = `The node ${path.slice(0, 200)} would take ${bytes} bytes; the limit is ${MAX_WRITE_BYTES}`;
      return new ElasticJobError('LIMIT_EXCEEDED', message);
    }
  }
  if (mode === 'ephemeral-sequential' ? NODE_PATH.test(`${path}0`) : path === '/' || NODE_PATH.test(path)) return;
  return new ElasticJobError('INVALID_ARGUMENT', `${JSON.stringify(path.slice(0, 200))} is not a ZooKeeper path`);
}
