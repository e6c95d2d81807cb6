import { expect, it } from '@jest/globals';
import { systemClock } from '../../support/clock.js';
import { ANY_VERSION, SessionEndedError } from '../registry.js';
import { EmbeddedRegistry } from './embedded-registry.js';
import type { EmbeddedSession } from './embedded-session.js';
import { EmbeddedStore } from './embedded-store.js';

async function setUp(): Promise<{ store: EmbeddedStore; session: EmbeddedSession; events: string[] }> {
  const store = new EmbeddedStore(systemClock);
  const events: string[] = [];
  const session = await new EmbeddedRegistry(store, 'jobs').connect((event) => events.push(event));
  for (const mode of ['persistent', 'ephemeral', 'membership'] as const) await session.create(`/${mode}`, mode, mode);
  await session.exists('/membership', () => events.push('watcher'));
  return { store, session, events };
}

it('expires a session with its nodes and watches', async () => {
  const { store, session, events } = await setUp();
  session.expire();
  await expect(session.get('/')).rejects.toBeInstanceOf(SessionEndedError);
  expect(events).toEqual(['lease-lost', 'expired']);
  expect([store.children('/jobs'), store.sessionCount]).toEqual([['_cluster', 'persistent'], 0]);
});

it('withdraws only membership nodes, and says so before their watchers', async () => {
  const { session, events } = await setUp();
  session.withdraw();
  expect(await session.children('/')).toEqual(['_cluster', 'persistent', 'ephemeral']);
  expect(events).toEqual(['withdrawn', 'watcher']);
});

it('restores the persistent nodes of a snapshot, any number of times, and can be wiped', async () => {
  const { store, session } = await setUp();
  const snapshot = store.snapshot();
  await session.set('/persistent', 'later', ANY_VERSION);
  store.restore(snapshot);
  store.removeTree('/jobs');
  expect([store.dump(), session.hasLease()]).toEqual([{ '/': '' }, false]);
  store.restore(snapshot);
  expect(store.children('/jobs')).toEqual(['_cluster', 'persistent']);
  expect(store.get('/jobs/persistent')).toMatchObject({ data: 'persistent', stat: { version: 0 } });
  store.wipe();
  expect(store.dump()).toEqual({ '/': '' });
});
