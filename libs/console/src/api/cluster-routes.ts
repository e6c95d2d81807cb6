import { z } from 'zod';
import { countByStatus, isUnhealthy, mostUrgentFirst } from '../clusters/job-search.js';
import { HttpError } from '../http/http-error.js';
import { text } from './requests.js';
import { clustersSchema, instanceSchema, overviewSchema } from './responses.js';
import { operating, type Route, route, viewing } from './route.js';

const oneJob = z.strictObject({ job: text.optional().describe('Default: every job.') });

export const clusterRoutes: Route[] = [
  route({
    method: 'GET',
    path: '/api/clusters',
    role: 'viewer',
    summary: 'The namespaces and clusters that this console shows',
    response: clustersSchema,
    handle: ({ clusters }) => clusters.map(({ name, hasHistory }) => ({ name, history: hasHistory })),
  }),
  viewing(
    { path: '/api/health', summary: 'Succeeds while ZooKeeper is reachable' },
    async (cluster) => void (await cluster.instances()),
  ),
  viewing({ path: '/api/overview', summary: 'What needs attention', response: overviewSchema }, async (cluster) => {
    const [{ value: jobs, asOf }, { value: instances }] = await Promise.all([cluster.jobs(), cluster.instances()]);
    return {
      counts: countByStatus(jobs),
      unhealthy: mostUrgentFirst(jobs.filter(isUnhealthy)).slice(0, 20),
      runningShards: jobs.reduce((sum, job) => sum + job.runningShards, 0),
      instanceCount: instances.length,
      troubledInstances: instances
        .filter(({ paused, skewed }) => paused || skewed)
        .map(({ id, paused, skewed }) => ({ id, paused, skewed })),
      asOf,
    };
  }),
  viewing(
    { path: '/api/instances', summary: 'Every live instance', response: z.array(instanceSchema) },
    async (cluster) => (await cluster.instances()).value,
  ),
  operating(
    { method: 'POST', path: '/api/instances/:id/pause', summary: 'Drain an instance', body: oneJob },
    (operations, { params, body }) => operations.pauseInstance(params.id, body),
  ),
  operating(
    { method: 'POST', path: '/api/instances/:id/resume', summary: 'Give an instance work again', body: oneJob },
    (operations, { params, body }) => operations.resumeInstance(params.id, body),
  ),
  viewing({ path: '/metrics', summary: 'Prometheus metrics, from a standalone console' }, async (cluster, { http }) => {
    if (!cluster.metrics)
      throw new HttpError('NOT_FOUND', 'Metrics are off. Start "elasticjob console" with --metrics.');
    return http.body(await cluster.metrics.text(), 200, { 'Content-Type': cluster.metrics.contentType });
  }),
];
