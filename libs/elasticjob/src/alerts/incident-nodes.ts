import { hash, randomUUID } from 'node:crypto';
import { changeNode, repeatIfLost } from '../registry/nodes.js';
import type { Session } from '../registry/registry.js';
import { decodeIfReadable, FORMAT } from '../registry/stored.js';
import { type Incident, type IncidentName, incidentSchema, type Step } from './incident.js';

const ROOT = '/_cluster/alerts';

export function nodeName({ channel, topic, jobName = '' }: IncidentName): string {
  return `${topic}-${hash('sha256', `${channel}/${jobName}`).slice(0, 20)}`;
}

/** Reports every incident, and each change to one, for as long as the session lasts. Costs nothing while none changes. */
export function watchIncidents(session: Session, report: (node: string, incident: Incident | undefined) => void): void {
  const followed = new Set<string>();
  // A read fails only when the session has ended, and the next session is watched afresh.
  const ignore = (): void => undefined;
  const follow = (node: string): void => {
    const read = (): void => {
      session
        .get(`${ROOT}/${node}`, read)
        .then((found) => report(node, decodeIfReadable(incidentSchema, found?.data)))
        .catch(ignore);
    };
    followed.add(node);
    read();
  };
  const list = (): void => {
    session
      .children(ROOT, list)
      .then((nodes = []) => nodes.filter((node) => !followed.has(node)).forEach(follow))
      .catch(ignore);
  };
  list();
}

/**
 * Applies `decide` to the stored incident with a version-checked write, so that of all instances that decide on the
 * same notice exactly one gets it back. `incident` in the result is the one that now stands.
 */
export async function changeIncident(
  session: Session,
  node: string,
  decide: (stored: Incident | undefined) => Step,
): Promise<Step> {
  let result: Step = {};
  let written: string | undefined;
  await changeNode(session, `${ROOT}/${node}`, (data) => {
    // The random `write` tells this instance's own write from an equal one, after a lost reply.
    if (data !== undefined && data === written) return undefined;
    const stored = decodeIfReadable(incidentSchema, data);
    const { incident, notice } = decide(stored);
    result = { incident: incident ?? stored, notice };
    return (written = incident && JSON.stringify({ format: FORMAT, ...incident, write: randomUUID() }));
  });
  return result;
}

/** Removes an incident, unless it has changed since. */
export async function removeIncident(session: Session, node: string, changedAt: number): Promise<void> {
  const path = `${ROOT}/${node}`;
  const found = await session.get(path);
  if (!found || decodeIfReadable(incidentSchema, found.data)?.changedAt !== changedAt) return;
  await repeatIfLost(() => session.remove(path, found.stat.version));
}
