import { describe, expect, it } from '@jest/globals';
import { EVERY_10_SECONDS, job, range, scenario, withCluster } from '../behaviour/cluster.js';
import { JavaSide } from './java-side.js';

const sync = job('sync', { cron: EVERY_10_SECONDS, shardingTotalCount: 2 });
const [A, B] = [{ ip: '10.0.0.1' }, { ip: '10.0.0.2' }];

async function startTwo(cluster, definition = sync) {
  const instances = [await cluster.add(definition, A), await cluster.add(definition, B)];
  await cluster.advance(1);
  return [new JavaSide(cluster), ...instances];
}

describe("Java's nodes", () => {
  scenario('follow the plan, the leader and the layout', async (cluster) => {
    const [java, a, b] = await startTwo(cluster);
    const picture = () => ({
      leader: java.get('leader/election/instance'),
      owners: java.children('sharding').map((item) => java.get(`sharding/${item}/instance`)),
      servers: java.children('servers'),
    });
    expect(picture()).toEqual({ leader: a.id, owners: [a.id, b.id], servers: [A.ip, B.ip] });
    await cluster.operations.update('sync', { shardingTotalCount: 1, description: 'one' });
    await cluster.operations.pauseInstance(a.id);
    await cluster.advance(7);
    expect(picture()).toEqual({ leader: b.id, owners: [b.id], servers: [B.ip] });
    expect(java.config).toMatchObject({ cron: EVERY_10_SECONDS, shardingTotalCount: 1, description: 'one' });
  });

  scenario('show a long run, and not a short one', async (cluster) => {
    const run = cluster.takes(({ shardingItem }) => (shardingItem === 0 ? 0.9 : 3));
    const [java, a] = await startTwo(cluster, { ...sync, run });
    await cluster.to(12);
    expect(java.get('sharding/1/running')).toBe('');
    await cluster.to(14);
    expect(java.get('sharding/1/running')).toBeUndefined();
    expect(a.calls.filter(({ path }) => path.endsWith('/running'))).toEqual([]);
  });

  it.each([
    'config',
    'servers',
    'sharding',
    'leader',
    `servers/${A.ip}`,
    'sharding/1/instance',
    'leader/election/instance',
  ])('come back after %s is deleted or garbled, and no pause is lifted', (path) =>
    withCluster(async (cluster) => {
      const [java] = await startTwo(cluster);
      await cluster.operations.pause('sync');
      await cluster.operations.pause('sync', { items: [1] });
      await cluster.advance(1);
      const shown = () =>
        Object.entries(cluster.store.dump()).filter(([each]) => /^\/test\/sync\/(config|se|sh|leader)/.test(each));
      const before = Object.fromEntries(shown());
      if (java.children(path).length === 0) java.put(path, '{ garbage');
      await cluster.advance(1);
      expect(Object.fromEntries(shown())).toEqual(before);
      java.remove(path);
      await cluster.advance(1);
      expect(Object.fromEntries(shown())).toEqual(before);
    }),
  );

  scenario('do not grow in two hundred deploys, and a pause survives them', async (cluster) => {
    let instance = await cluster.add(sync, A);
    await cluster.operations.pause('sync');
    for (const deploy of range(1, 200)) [instance] = await cluster.deploy([instance], sync, { ip: `10.1.0.${deploy}` });
    await cluster.advance(7);
    const java = new JavaSide(cluster);
    expect([java.children('servers'), java.get('servers/10.1.0.200')]).toEqual([['10.1.0.200'], 'DISABLED']);
    expect(cluster.runs()).toEqual([]);
  });

  it.each(['pause', 'resume', 'edit'])(
    'never undo a %s, whenever the leader dies while copying the opposite',
    async (last) => {
      const changes = {
        pause: ['resume', 'pause'],
        resume: ['pause', 'resume'],
      };
      for (const writes of range(1, 8)) {
        await withCluster(async (cluster) => {
          const [java, a, b] = await startTwo(cluster);
          await cluster.stop(b);
          const [opposite, wanted] = last === 'edit' ? ['first', 'second'] : changes[last];
          const apply = async (change) => {
            if (last === 'edit') return cluster.operations.update('sync', { description: change });
            await cluster.operations[change]('sync');
            await cluster.operations[change]('sync', { items: [0] });
          };
          await apply(wanted);
          await cluster.to(8.1);
          a.writesToLive = writes;
          await apply(opposite);
          await cluster.advance(0.8);
          await cluster.crash(a);
          await apply(wanted);
          await cluster.add(sync, A);
          await cluster.advance(1);
          const { paused, shards, description } = await cluster.operations.get('sync');
          expect([paused, shards[0].paused, java.config.disabled]).toEqual(Array(3).fill(last === 'pause'));
          expect(description).toBe(last === 'edit' ? 'second' : '');
        });
      }
    },
  );
});

describe("changes made by Java's tools", () => {
  scenario('are taken in after a time without a leader, beside those made through the plan', async (cluster) => {
    const [java, a, b] = await startTwo(cluster);
    await cluster.stop(a, b);
    await cluster.operations.update('sync', { jobParameter: 'ours' });
    java.update({ description: 'theirs' });
    java.put('sharding/1/disabled');
    await cluster.add(sync, A);
    await cluster.to(11);
    expect(await cluster.operations.get('sync')).toMatchObject({ edited: ['description', 'jobParameter'] });
    expect(java.config).toMatchObject({ jobParameter: 'ours', description: 'theirs' });
    expect(cluster.slots()).toEqual(['10:0/2']);
    expect(cluster.events).toContainEqual(expect.objectContaining({ operation: 'update', actor: 'Java ElasticJob' }));
  });

  scenario('are undone and reported when they are not valid', async (cluster) => {
    const [java] = await startTwo(cluster);
    java.update({ cron: 'often', description: 'with it' });
    await cluster.advance(1);
    expect(java.config).toMatchObject({ cron: EVERY_10_SECONDS, description: '' });
    expect(cluster.problems('repaired')).toEqual([expect.stringMatching(/is undone.*often/)]);
  });

  scenario('move shards off a disabled server, and pause the job when that is every server', async (cluster) => {
    const [java] = await startTwo(cluster);
    java.put(`servers/${A.ip}`, 'DISABLED');
    await cluster.to(11);
    java.setServers('DISABLED');
    await cluster.to(21);
    expect((await cluster.operations.get('sync')).paused).toBe(true);
    java.put(`servers/${A.ip}`, 'ENABLED');
    await cluster.to(31);
    await cluster.operations.resume('sync');
    await cluster.to(41);
    expect([10, 20, 30, 40].map((time) => cluster.placesAt(time))).toEqual(['bb', '', 'aa', 'ab']);
  });

  it('make one request of each trigger, whenever the leader dies', async () => {
    for (const writes of range(1, 6)) {
      await withCluster(async (cluster) => {
        const [java, a] = await startTwo(cluster, job('sync', { shardingTotalCount: 2 }));
        await cluster.advance(0.1);
        a.writesToLive = writes;
        java.trigger();
        await cluster.advance(1);
        java.trigger();
        await cluster.advance(15);
        expect(new Set(cluster.outcomes().map(({ firingId }) => firingId)).size).toBe(2);
        expect(cluster.runs('sync', 1)).toHaveLength(2);
        expect(java.get('trigger')).toBeUndefined();
      });
    }
  });
});
