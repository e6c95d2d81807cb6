import type { Logger } from '../support/logger.js';
import type { ElasticJobEvent } from './events.js';

const REGISTRY_WARNINGS: Partial<Record<string, string>> = {
  disconnected: 'The connection to the registry is down. Reconnecting.',
  'lease-lost': 'The registry has not answered for too long. Runs are aborted, and none starts until it answers.',
  withdrawn: 'The event loop was blocked for a whole session timeout, so idle shards moved to other instances.',
  expired: 'The registry session has expired.',
};

/** Tells the application's log of trouble in coordination. Failed runs are logged with the alerts. */
export function logEvent(logger: Logger, event: ElasticJobEvent): void {
  if (event.type === 'registry') {
    const warning = REGISTRY_WARNINGS[event.state];
    if (warning) logger.warn(warning);
    else if (event.state === 'reconnected') logger.log('Reconnected to the registry.');
  } else if (event.type === 'problem') {
    const { kind, jobName, shardingItem, message } = event;
    const subject =
      jobName === undefined ? '' : `Job "${jobName}"${shardingItem === undefined ? '' : ` shard ${shardingItem}`}: `;
    logger[kind === 'repaired' || kind === 'overdue' || kind === 'layout-postponed' ? 'warn' : 'error'](
      subject + message,
    );
  }
}
