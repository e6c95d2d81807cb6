import { z } from 'zod';
import { clusterRoutes } from './cluster-routes.js';
import { controlRoutes } from './control-routes.js';
import { historyRoutes } from './history-routes.js';
import { jobRoutes } from './job-routes.js';
import { describeApi } from './openapi.js';
import { type Route, route } from './route.js';
import { sessionRoutes } from './session-routes.js';
import { settingsRoutes } from './settings-routes.js';

/** Everything that the console serves besides its page. */
export const ROUTES: readonly Route[] = [
  ...sessionRoutes,
  ...clusterRoutes,
  ...jobRoutes,
  ...controlRoutes,
  ...settingsRoutes,
  ...historyRoutes,
  route({
    method: 'GET',
    path: '/api/openapi.json',
    role: 'viewer',
    summary: 'This description',
    response: z.looseObject({}),
    handle: () => describeApi(ROUTES),
  }),
];
