import { serveStatic } from '@hono/node-server/serve-static';
import { type Context, Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import type { Clock } from '../../../elasticjob/src/support/clock.js';
import { describeError } from '../../../elasticjob/src/support/describe-error.js';
import { ElasticJobError } from '../../../elasticjob/src/support/errors.js';
import type { Logger } from '../../../elasticjob/src/support/logger.js';
import { packageFile } from '../../../elasticjob/src/support/package-file.js';
import type { Route, Services } from '../api/route.js';
import { ROUTES } from '../api/routes.js';
import { type AccessOptions, Authenticator } from '../auth/authenticator.js';
import { SessionCookie } from '../auth/session-cookie.js';
import type { Cluster } from '../clusters/cluster.js';
import type { ConsoleIdentity } from '../console-options.js';
import { HttpError, STATUS } from './http-error.js';
import { readInput } from './read-input.js';
import { onlyKnownHosts, onlySameOrigin } from './request-source.js';

/** What the server around the handler knows about a request. */
export interface Caller {
  readonly address: string;
  /** Set when the application's own guard has already admitted the request. */
  readonly identity?: ConsoleIdentity;
}

/** The whole console, for any server. Paths are relative to where it is mounted. */
export type ConsoleHandler = (request: Request, caller: Caller) => Response | Promise<Response>;

export interface HandlerOptions extends AccessOptions {
  readonly allowedHosts: string[];
  readonly clusters: Cluster[];
  readonly cookieName: string;
  readonly clock: Clock;
  readonly logger: Logger;
}

type Http = Context<{ Bindings: Caller }>;

const SELF = ["'self'"];
const NONE = ["'none'"];

const pageHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: SELF,
    frameAncestors: NONE,
  },
  xFrameOptions: 'DENY',
  // Under `no-referrer`, some browsers send `Origin: null` from the page itself.
  referrerPolicy: 'same-origin',
  // It would bind the application's whole domain.
  strictTransportSecurity: false,
});

export function createConsoleHandler(options: HandlerOptions): ConsoleHandler {
  const services: Services = {
    authenticator: new Authenticator(options, options.clock),
    cookie: new SessionCookie(options.cookieName, options.sessionMilliseconds),
    clusters: options.clusters,
    clock: options.clock,
    logger: options.logger,
  };
  const app = new Hono<{ Bindings: Caller }>();
  app.use(pageHeaders, onlyKnownHosts(options.allowedHosts), async (http, next) => {
    await next();
    const named = http.req.path.startsWith('/assets/') && http.res.ok;
    http.header('Cache-Control', named ? 'private, max-age=31536000, immutable' : 'no-store');
  });

  for (const route of ROUTES) {
    app.on(route.method, route.path, onlySameOrigin(options.allowedHosts), (http) => serve(route, http, services));
  }

  // The page holds no data, so anyone may load it to log in.
  app.on('GET', ['/', '/assets/*'], serveStatic({ root: packageFile('web') }));
  app.notFound((http) => refuse(http, new HttpError('NOT_FOUND', 'No such route. See api/openapi.json.')));
  app.onError((error, http) => {
    if (error instanceof HttpError) return refuse(http, error);
    if (error instanceof ElasticJobError) return refuse(http, new HttpError(error.code, error.message));
    const { message, stack } = describeError(error);
    options.logger.error(`The console failed to serve ${http.req.method} ${http.req.routePath}: ${message}`, stack);
    return refuse(http, new HttpError('INTERNAL', "Something went wrong. The console's log has the details."));
  });
  return (request, caller) => app.fetch(request, caller);
}

function identify(http: Http, { authenticator, cookie }: Services): ConsoleIdentity | undefined {
  const token = /^Bearer +(\S+)$/i.exec(http.req.header('Authorization') ?? '')?.[1];
  const byToken = token === undefined ? undefined : authenticator.byToken(token);
  return byToken ?? http.env.identity ?? authenticator.byCookie(cookie.read(http) ?? '');
}

async function serve(route: Route, http: Http, services: Services): Promise<Response> {
  const identity = identify(http, services);
  if (route.role !== 'anyone' && !identity) {
    throw new HttpError('UNAUTHENTICATED', 'Log in, or send an API token.', { 'WWW-Authenticate': 'Bearer' });
  }
  if (route.role === 'operator' && identity?.role !== 'operator') {
    throw new HttpError('FORBIDDEN', 'Only an operator may do this.');
  }
  const input = await readInput(http, route);
  const call = { ...services, ...input, http, identity, address: http.env.address, params: http.req.param() };
  const result = await route.handle(call);
  return result instanceof Response ? result : http.json(result ?? {});
}

function refuse(http: Context, { code, message, headers }: HttpError): Response {
  return http.json({ code, message }, STATUS[code], headers);
}
