import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { sql } from 'kysely';
import { tracingOptionsSchema } from '../../libs/elasticjob/src/config/tracing-options.js';
import { openStore } from '../../libs/elasticjob/src/history/sql/sql-history.js';
import { startMySql, startPostgres } from '../support/servers.js';
import { eventually, NEVER, Shop } from './shop.js';

const shop = Shop.open();

describe.each([
  ['mysql', startMySql],
  ['postgresql', startPostgres],
])("Java's tracing tables in %s", (dialect, start) => {
  let server, admin, url, username;
  const query = async (statement) => (await sql.raw(statement).execute(admin.db)).rows as Record<string, string>[];
  beforeAll(async () => {
    server = await start();
    const parsed = new URL(server.url);
    [url, username] = [`jdbc:${dialect}://${parsed.host}${parsed.pathname}`, parsed.username];
    admin = await openStore(tracingOptionsSchema.parse({ url: server.url }), 'admin');
  }, 300_000);
  afterAll(async () => {
    await admin?.db.destroy();
    await server?.stop();
  });

  async function traced(jobName) {
    await shop.operations.trigger(jobName);
    await eventually(async () => {
      const where = `WHERE job_name = '${jobName}'`;
      const runs = await query(`SELECT * FROM JOB_EXECUTION_LOG ${where} AND complete_time IS NOT NULL`);
      expect(runs).toMatchObject([{ sharding_item: 0, execution_source: 'NORMAL_TRIGGER', failure_cause: null }]);
      expect(Boolean(runs[0].is_success)).toBe(true);
      expect(runs[0].task_id).toMatch(new RegExp(`^${jobName}@-@0@-@READY@-@${runs[0].ip}@-@`));
      const states = await query(`SELECT * FROM JOB_STATUS_TRACE_LOG ${where} ORDER BY state`);
      const common = { source: 'LITE_EXECUTOR', execution_type: 'READY', sharding_item: '[0]' };
      expect(states).toMatchObject(
        ['TASK_FINISHED', 'TASK_RUNNING', 'TASK_STAGING'].map((state) => ({ state, ...common })),
      );
    });
  }

  const writers = {
    async Java(jobName) {
      await shop.java.schedule({ jobName, cron: NEVER, shardingTotalCount: 1 }, { tracing: { url, username } });
      await traced(jobName);
    },
    async Node(jobName) {
      await shop.node([shop.job(jobName, {})], { tracing: { dataSource: { url, username }, javaTables: true } });
      await traced(jobName);
    },
  };

  it.each([
    ['Java', 'Node'],
    ['Node', 'Java'],
  ])('are created by %s and then written by %s', async (first, second) => {
    await query('DROP TABLE IF EXISTS JOB_EXECUTION_LOG, JOB_STATUS_TRACE_LOG');
    await writers[first](`${dialect}-${first}-first`);
    await writers[second](`${dialect}-${second}-second`);
  });

  if (dialect === 'postgresql')
    it("stay in Java's config, password included, through our edit and our takeover", async () => {
      const config = { jobName: 'traced', cron: NEVER, shardingTotalCount: 1 };
      await shop.java.schedule(config, { tracing: { url, username, password: 'hunter2' } });
      await shop.operations.update('traced', { description: 'edited under Java' });
      await shop.java.shutdown('traced');
      await shop.node([shop.job('traced', {})]);
      await shop.operations.update('traced', { description: 'edited under Node' });
      await eventually(async () =>
        expect(await shop.java.ask('config', { job: 'traced' })).toMatchObject({
          description: 'edited under Node',
          extraConfigurationCount: 1,
        }),
      );
      expect((await shop.session.get('/traced/config')).data).toContain('hunter2');
      expect(JSON.stringify([await shop.operations.dump('traced'), await shop.operations.get('traced')])).not.toContain(
        'hunter2',
      );

      await shop.java.schedule(config);
      await eventually(async () =>
        expect(await shop.session.get('/traced/leader/election/instance')).toMatchObject({
          data: expect.stringMatching(/@-@\d+$/),
        }),
      );
      await traced('traced');
    });
});
