import type { Context } from 'hono';
import type { z } from 'zod';
import type { JobOperations } from '../../../elasticjob/src/operations/job-operations.js';
import type { Clock } from '../../../elasticjob/src/support/clock.js';
import type { Logger } from '../../../elasticjob/src/support/logger.js';
import type { Authenticator } from '../auth/authenticator.js';
import type { SessionCookie } from '../auth/session-cookie.js';
import type { Cluster } from '../clusters/cluster.js';
import type { ConsoleIdentity, ConsoleRole } from '../console-options.js';
import { HttpError } from '../http/http-error.js';

export interface Services {
  readonly authenticator: Authenticator;
  readonly cookie: SessionCookie;
  readonly clusters: Cluster[];
  readonly clock: Clock;
  readonly logger: Logger;
}

type ParamsOf<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamsOf<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

interface Input<Path, Query, Body> {
  readonly params: Record<ParamsOf<Path>, string>;
  readonly query: Query;
  readonly body: Body;
}

interface Call<Path, Query, Body> extends Services, Input<Path, Query, Body> {
  readonly http: Context;
  readonly address: string;
  readonly identity: ConsoleIdentity | undefined;
}

interface Description<Path, Query, Body, Result> {
  readonly method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  readonly path: Path;
  readonly summary: string;
  readonly query?: z.ZodType<Query>;
  readonly body?: z.ZodType<Body>;
  /** Absent when the answer is `{}`, or is not JSON. */
  readonly response?: z.ZodType<Result>;
}

type Answer<Result> = NoInfer<Result> | Response | Promise<NoInfer<Result> | Response>;

/** One row of the table that drives routing, validation, roles and the OpenAPI description. */
export interface Route<Path = string, Query = unknown, Body = unknown, Result = unknown> extends Description<
  Path,
  Query,
  Body,
  Result
> {
  readonly role: ConsoleRole | 'anyone';
  /** Whether `?cluster=` applies. */
  readonly perCluster?: boolean;
  handle(call: Call<Path, Query, Body>): Answer<Result>;
}

export function route<Path extends string, Query, Body, Result = void>(row: Route<Path, Query, Body, Result>): Route {
  return row;
}

function chosenCluster({ http, clusters }: { http: Context; clusters: Cluster[] }): Cluster {
  const name = http.req.query('cluster');
  const cluster = name === undefined ? clusters[0] : clusters.find((each) => each.name === name);
  if (cluster) return cluster;
  throw new HttpError('NOT_FOUND', `No cluster is named "${name}". Known: ${clusters.map((c) => c.name).join(', ')}.`);
}

/** A route that only looks at a cluster. */
export function viewing<Path extends string, Query, Body, Result = void>(
  description: Omit<Description<Path, Query, Body, Result>, 'method'>,
  handle: (cluster: Cluster, call: Call<Path, Query, Body>) => Answer<Result>,
): Route {
  return route<Path, Query, Body, Result>({
    ...description,
    method: 'GET',
    role: 'viewer',
    perCluster: true,
    handle: (call) => handle(chosenCluster(call), call),
  });
}

/** A route that changes a cluster, under the caller's name. */
export function operating<Path extends string, Query, Body, Result = void>(
  description: Description<Path, Query, Body, Result>,
  handle: (operations: JobOperations, call: Call<Path, Query, Body>) => Promise<NoInfer<Result>>,
): Route {
  return route<Path, Query, Body, Result>({
    ...description,
    role: 'operator',
    perCluster: true,
    handle: (call) => chosenCluster(call).change((operations) => handle(operations.as(call.identity!.name), call)),
  });
}
