import { type ElasticJobService, nextFireTimes } from 'nestjs-elasticjob';
import { createApiToken, startConsole } from 'nestjs-elasticjob/console';
import { packageFile } from '../../libs/elasticjob/src/support/package-file.js';
import { run } from '../../test/support/servers/programs.js';
import { Cluster } from '../rig/cluster.js';
import { median, percentile } from '../rig/runs.js';
import { ours } from '../rig/systems.js';
import { jobName, now, type Workload, YEARLY } from '../workers/protocol.js';
import { type Part, type Site, timed } from './part.js';

async function start({ task, zookeeper }: Site, workload: Workload): Promise<[Cluster, ElasticJobService]> {
  const cluster = new Cluster(task, ours(zookeeper.address), workload);
  await cluster.add();
  return [cluster, await cluster.client()];
}

async function sample(count: number, once: () => Promise<number>): Promise<number[]> {
  const values: number[] = [];
  while (values.length < count) values.push(await once());
  return values;
}

const medianTime = async (work: () => unknown): Promise<number> => median(await sample(3, () => timed(work)));

/** From another process's call to the handler of the last shard, and to `result()`. */
export const trigger: Part = async (site, shards) => {
  const [cluster, client] = await start(site, { jobs: 1, shards, cron: null });
  const toResult: number[] = [];
  const once = async (): Promise<number> => {
    const called = now();
    await (await client.trigger(jobName(0))).result({ signal: site.task.signal });
    toResult.push(now() - called);
    const runs = await cluster.takeRuns();
    if (runs.length !== shards) throw new Error(`A trigger of ${shards} shards made ${runs.length} runs`);
    return Math.max(...runs.map(({ began }) => began)) - called;
  };
  await sample(10, once);
  const toHandler = await sample(40, once);
  site.task.figures['to handler p50, ms'] = median(toHandler);
  site.task.figures['to handler p95, ms'] = percentile(toHandler, 95);
  site.task.figures['to result p50, ms'] = median(toResult.slice(10));
};

/** From triggering the first job to the handler of the last. */
export const chain: Part = async (site, jobs) => {
  const [cluster, client] = await start(site, { jobs, shards: 1, cron: null, chain: true });
  const once = async (): Promise<number> => {
    const called = now();
    await client.trigger(jobName(0));
    for (;;) {
      await site.task.sleep(100);
      const last = (await cluster.takeRuns()).find(({ job }) => job === jobs - 1);
      if (last) return last.began - called;
    }
  };
  await once();
  const milliseconds = median(await sample(3, once));
  Object.assign(site.task.figures, { 'whole chain, ms': milliseconds, 'each job, ms': milliseconds / jobs });
};

export const fireTimes: Part = async ({ task }, count) => {
  const from = new Date('2030-01-01T00:00Z');
  for (const cron of ['* * * * * ?', '0 0/15 9-17 ? * MON-FRI', '0 0 * L * ?']) {
    task.figures[`${cron}, ms`] = await medianTime(() => {
      const found = nextFireTimes(cron, { timeZone: 'America/New_York', from, count }).length;
      if (found !== count) throw new Error(`"${cron}" gave ${found} fire times of ${count}`);
    });
  }
};

/** Everything that lists jobs: the service, the requests behind the console's pages, and the command line. */
export const views: Part = async (site, jobs) => {
  const { task } = site;
  const [cluster, client] = await start(site, { jobs, shards: 2, cron: YEARLY });
  const list = async (): Promise<void> => {
    const { length } = await client.list();
    if (length !== jobs) throw new Error(`list() gave ${length} jobs of ${jobs}`);
  };
  task.figures['list(), first, ms'] = await timed(list);
  task.figures['list(), again, ms'] = await medianTime(list);

  const { token, tokenHash } = createApiToken();
  const tokens = [{ name: 'bench', role: 'viewer' as const, tokenHash }];
  const server = await startConsole({ operations: client, port: 0, tokens });
  task.defer(() => server.close());
  const get = async (path: string): Promise<void> => {
    const response = await fetch(server.url + path, { headers: { authorization: `Bearer ${token}` } });
    const body = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${body}`);
  };
  task.figures['console job list, first, ms'] = await timed(() => get('api/jobs'));
  task.figures['console job search, ms'] = await medianTime(() => get('api/jobs?search=job-1'));
  task.figures['console one job, ms'] = await medianTime(() => get(`api/jobs/${jobName(0)}`));

  const cli = (...args: string[]): Promise<unknown> =>
    run(process.execPath, [packageFile('esm/apps/cli/src/main.js'), ...args], { maxBuffer: 1e8, signal: task.signal });
  task.figures['elasticjob --help, ms'] = await medianTime(() => cli('--help'));
  task.figures['elasticjob jobs, ms'] = await timed(() =>
    cli('jobs', '-s', site.zookeeper.address, '-n', cluster.namespace),
  );
};
