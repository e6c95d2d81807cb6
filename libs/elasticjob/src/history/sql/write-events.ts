import { LIMITS } from '../../support/limits.js';
import type { EventRow } from '../history.js';
import { NAME_LENGTH, optionalText, text, whole } from './column-values.js';
import type { Store } from './store.js';

export async function writeEvents({ db, dialect, namespace, keys }: Store, events: EventRow[]): Promise<void> {
  const insert = db.insertInto('elasticjob_events').values(
    events.map((event) => ({
      namespace,
      id: event.id,
      happened_at: whole(event.time),
      type: event.type,
      instance_id: text(event.instanceId, NAME_LENGTH),
      job_name: optionalText(event.jobName, NAME_LENGTH),
      actor: optionalText(event.actor, NAME_LENGTH),
      message: text(event.message, LIMITS.errorCharacters),
      ...keys.ofEvent(event.jobName ?? '', event.type),
    })),
  );
  // A batch whose reply was lost is sent again.
  await (
    dialect === 'mysql' ? insert.onDuplicateKeyUpdate({ namespace }) : insert.onConflict((clash) => clash.doNothing())
  ).execute();
}
