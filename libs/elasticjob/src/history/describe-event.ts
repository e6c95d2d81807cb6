import type { ElasticJobEvent } from '../listener/events.js';
import type { ShardOutcome } from '../shard/outcome.js';

/** An outcome in one sentence, for the log and for alerts. */
export function describeOutcome(outcome: ShardOutcome): string {
  const { jobName, shardingItem, status, attempt, instanceId, through, count } = outcome;
  const first = new Date(outcome.scheduledTime).toISOString();
  const times =
    through === undefined ? first : `${count} fire times from ${first} to ${new Date(through).toISOString()}`;
  const run = attempt === 0 ? '' : `, attempt ${attempt} on ${instanceId}`;
  const why = outcome.error?.message ?? outcome.reason;
  const verb =
    { succeeded: 'succeeded', failed: 'failed', 'timed-out': 'timed out' }[status as string] ?? `was ${status}`;
  const next = outcome.final ? '' : ' and will run again';
  return `Job "${jobName}" shard ${shardingItem} (${times}${run}) ${verb}${next}${why ? `: ${why}` : ''}`;
}

/** A cluster event, a problem or an operation in one sentence. Undefined for events that history leaves out. */
export function describeEvent(event: ElasticJobEvent): string | undefined {
  switch (event.type) {
    case 'joined':
    case 'left':
      return `${event.member} ${event.type}`;
    case 'elected':
      return `${event.instanceId} leads "${event.jobName}"`;
    case 'failed-over':
      return `Shard ${event.shardingItem} of "${event.jobName}" failed over from ${event.from}`;
    case 'resharded': {
      const shares = Object.entries(event.assignment).map(([id, items]) => `${id} [${items.join(',')}]`);
      return `"${event.jobName}" is assigned to ${shares.join(', ') || 'no instance'}`;
    }
    case 'members-changed':
      return `Instances of "${event.jobName}": ${event.count}, before ${event.previous}`;
    case 'registry':
      return `Registry: ${event.state}`;
    case 'operation':
      return [event.operation, event.detail].filter(Boolean).join(': ');
    case 'problem':
      return `${event.kind}: ${event.message}`;
    case 'assigned':
    case 'run-started':
    case 'run-finished':
      return undefined;
  }
}
