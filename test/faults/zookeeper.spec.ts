import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from '@jest/globals';
import { check } from '../checker/check.js';
import { announcedOutcomes, handlerRuns } from '../chaos/rig/evidence.js';
import { until } from '../chaos/rig/until.js';
import { startEnsemble, startZooKeeper } from '../support/servers.js';
import { after, EVERY_SECOND, scenario, SHORT_SESSION } from './scenario.js';

const ITEMS = [0, 1, 2, 3];
const tick = { elasticJobClass: 'WorkJob', cron: EVERY_SECOND, shardingTotalCount: ITEMS.length };
/** `all` would run again whatever a registry has forgotten. */
const jobs = { latest: tick, all: { ...tick, misfire: 'all' as const } };

/** Two workers on a server of their own, each of which has run every job. */
async function runningCluster(stage) {
  const zookeeper = await stage.own(startZooKeeper());
  const cluster = stage.cluster({ serverLists: zookeeper.address, sessionTimeoutMilliseconds: SHORT_SESSION, jobs });
  const workers = await cluster.startMany(2);
  const { journal } = cluster;
  async function runsAgain(jobNames = Object.keys(jobs)) {
    const scheduledTime = after(Date.now());
    for (const jobName of jobNames) {
      for (const item of ITEMS) await journal.seen('start', { jobName, item, scheduledTime });
      for (const { pid } of workers) await journal.seen('start', { jobName, pid, scheduledTime });
    }
  }
  function expectNoSlotTwice() {
    const runs = handlerRuns(journal);
    const findings = check({ runs, outcomes: [], fireTimes: {}, sessionEnds: {}, mayRestart: [] });
    expect(findings).toMatchObject({ doubled: [], tokensOutOfOrder: [] });
    expect(journal.all('exit')).toEqual([]);
  }
  await runsAgain();
  return { zookeeper, workers, journal, runsAgain, expectNoSlotTwice };
}

scenario(
  'a run is aborted before another starts its shard, when its server is cut off but goes on serving',
  async (stage) => {
    const ensemble = await stage.own(startEnsemble({ partitionable: true }));
    const leader = await ensemble.leader();
    const follower = ensemble.servers.find((server) => server !== leader);
    const cluster = stage.cluster({
      serverLists: leader.address,
      sessionTimeoutMilliseconds: SHORT_SESSION,
      jobs: { held: { elasticJobClass: 'HeldJob', failover: true } },
    });
    const { journal } = cluster;
    const victim = await cluster.start({ serverLists: follower.address });
    await victim.call('trigger', 'held', { parameter: 'once' });
    const first = await journal.seen('start');
    const rescuer = await cluster.start();

    const heal = ensemble.cutOff(follower);
    expect(await follower.command('srvr')).toContain('Mode: follower');
    const second = await journal.seen('start', { pid: rescuer.pid });

    const story = journal.read().filter(({ type }) => ['start', 'abort', 'end'].includes(type));
    expect(story).toMatchObject([first, { type: 'abort', kind: 'lease-lost' }, { type: 'end' }, second]);
    // It has heard nothing of the session's end.
    expect(await follower.command('dump')).toMatch(new RegExp(`${first.instanceId}|not currently serving`));
    heal();
    await until('the instance to rejoin', async () => (await rescuer.call('get', 'held')).instanceCount === 2);
  },
);

scenario('every job resumes, with no restart, after ZooKeeper was down for longer than the session', async (stage) => {
  const { zookeeper, journal, runsAgain, expectNoSlotTwice } = await runningCluster(stage);

  await zookeeper.kill();
  const downAt = Date.now();
  await sleep(2 * SHORT_SESSION);
  await zookeeper.restart();
  await runsAgain();

  expectNoSlotTwice();
  const inOutage = Math.ceil((downAt + SHORT_SESSION) / 1000) * 1000;
  const statusesAt = (jobName) =>
    announcedOutcomes(journal, jobName)
      .filter(({ scheduledTime, through = scheduledTime }) => scheduledTime <= inOutage && inOutage <= through)
      .map(({ status }) => status);
  expect(statusesAt('all')).toEqual(ITEMS.map(() => 'succeeded'));
  expect(statusesAt('latest')).toEqual(ITEMS.map(() => 'missed'));
});

scenario('a wiped ZooKeeper is rebuilt and reported, run-time jobs included, and no slot runs twice', async (stage) => {
  const { zookeeper, workers, journal, runsAgain, expectNoSlotTwice } = await runningCluster(stage);
  await workers[0].call('upsert', 'tenant', { handler: 'work', cron: EVERY_SECOND, shardingTotalCount: ITEMS.length });
  await runsAgain(['tenant']);

  await zookeeper.restart({ data: 'wiped' });
  await runsAgain(['latest', 'all', 'tenant']);

  await journal.seen('problem', { kind: 'repaired', message: (text) => text.includes('wiped') });
  expectNoSlotTwice();
});

scenario('a ZooKeeper restored from a backup is reported, and no slot runs twice', async (stage) => {
  const { zookeeper, journal, runsAgain, expectNoSlotTwice } = await runningCluster(stage);
  await zookeeper.backUp();
  await runsAgain();

  await zookeeper.restart({ data: 'backup' });
  await runsAgain();

  expectNoSlotTwice();
  await journal.seen('problem', { kind: 'repaired', message: (text) => text.includes('backup') });
});
