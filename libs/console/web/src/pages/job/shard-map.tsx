import type { ReactNode } from 'react';
import type { Job, Shard, Status } from '../../api/types.js';
import { Card } from '../../parts/card.js';
import { InstanceId, TONES } from '../../parts/labels.js';
import { useText } from '../../shell/preferences.js';

const SHOWN_PER_INSTANCE = 24;

function statusOf(shard: Shard): Status {
  if (shard.state !== 'idle') return shard.run?.overdue ? 'overdue' : shard.state;
  return shard.paused ? 'paused' : (shard.lastOutcome?.status ?? 'idle');
}

const isFailing = ({ lastOutcome }: Shard): number =>
  Number(['failed', 'timed-out', 'lost'].includes(lastOutcome?.status ?? ''));

/** Where not all shards fit, the failed ones must not need a search. */
export const failedFirstBeyond = (room: number, shards: Shard[]): Shard[] =>
  shards.length > room ? shards.toSorted((a, b) => isFailing(b) - isFailing(a)) : shards;

export function ShardMap({ job }: { job: Job }): ReactNode {
  const text = useText();
  const byInstance = new Map<string | undefined, Shard[]>(job.instanceIds.map((id) => [id, []]));
  for (const shard of job.shards) {
    if (!byInstance.has(shard.instanceId)) byInstance.set(shard.instanceId, []);
    byInstance.get(shard.instanceId)!.push(shard);
  }
  return (
    <Card title={text.shardMap}>
      <ul className="shard-map">
        {[...byInstance].map(([id, shards]) => (
          <li key={id ?? ''}>
            <div>
              {id ? <InstanceId id={id} /> : text.unassigned}{' '}
              {id && id === job.leader && <span className="tag">{text.leader}</span>}
            </div>
            <div className="chips">
              {failedFirstBeyond(SHOWN_PER_INSTANCE, shards)
                .slice(0, SHOWN_PER_INSTANCE)
                .map((shard) => (
                  <span
                    key={shard.item}
                    className={`chip ${TONES[statusOf(shard)]}`}
                    title={text.status[statusOf(shard)]}
                  >
                    {shard.item}
                  </span>
                ))}
              {shards.length > SHOWN_PER_INSTANCE && text.more(shards.length - SHOWN_PER_INSTANCE)}
              {shards.length === 0 && <span className="muted">{text.spare}</span>}
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}
