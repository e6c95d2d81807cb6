// When sessions ended, by ZooKeeper's own account. A watcher would hear too late, and the product's word is no evidence.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Ensemble } from '../../support/servers.js';

const FILE_HEADER_BYTES = 16;
/** An entry is a checksum, a length, the transaction, and one byte that marks its end. */
const FRAME = { length: 8, transaction: 12, trailerBytes: 1 };
/** A transaction starts with its session, a client's counter and its own id. */
const TRANSACTION = { time: 20, type: 28, body: 32 };
const CLOSE_SESSION = -11;

function* transactionsIn(log: Buffer): Generator<Buffer> {
  for (let offset = FILE_HEADER_BYTES; offset + FRAME.transaction <= log.length;) {
    const start = offset + FRAME.transaction;
    const end = start + log.readInt32BE(offset + FRAME.length);
    // The file is padded with zeros, and a killed server may leave half an entry.
    if (end === start || log[end] !== 'B'.charCodeAt(0)) return;
    yield log.subarray(start, end);
    offset = end + FRAME.trailerBytes;
  }
}

function* ephemeralsRemovedBy(close: Buffer): Generator<string> {
  let offset = TRANSACTION.body + 4;
  for (let left = close.readInt32BE(TRANSACTION.body); left > 0; left--) {
    const start = offset + 4;
    offset = start + close.readInt32BE(offset);
    yield close.toString('utf8', start, offset);
  }
}

/**
 * By instance id. Doubt counts against the product: a close that a dying leader logged but never committed gives way
 * to the later one, and a session with no close is taken to be alive.
 */
export function readSessionEnds({ servers }: Ensemble): Record<string, number> {
  const ends: Record<string, number> = {};
  const logs = servers.flatMap(({ dataFolder }) =>
    readdirSync(dataFolder).flatMap((name) => (name.startsWith('log.') ? join(dataFolder, name) : [])),
  );
  for (const log of logs) {
    for (const transaction of transactionsIn(readFileSync(log))) {
      if (transaction.readInt32BE(TRANSACTION.type) !== CLOSE_SESSION) continue;
      const time = Number(transaction.readBigInt64BE(TRANSACTION.time));
      for (const path of ephemeralsRemovedBy(transaction)) {
        const instanceId = path.split('/_cluster/nodes/')[1];
        if (instanceId) ends[instanceId] = Math.max(ends[instanceId] ?? 0, time);
      }
    }
  }
  return ends;
}
