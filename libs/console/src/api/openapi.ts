import { z } from 'zod';
import { errorSchema } from './responses.js';
import type { Route } from './route.js';

function toSchema(schema: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.BaseSchema {
  const { $schema, ...described } = z.toJSONSchema(schema, { io, unrepresentable: 'any' });
  return described;
}

const json = (schema: object): object => ({ 'application/json': { schema } });

function parametersOf({ path, query, perCluster }: Route): object[] {
  const { properties = {}, required = [] } = query ? toSchema(query, 'input') : {};
  const text = { type: 'string' };
  return [
    ...[...path.matchAll(/:(\w+)/g)].map(([, name]) => ({ name, in: 'path', required: true, schema: text })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: 'query',
      required: required.includes(name),
      schema,
    })),
    ...(perCluster ? [{ name: 'cluster', in: 'query', description: 'Default: the first.', schema: text }] : []),
  ];
}

function operationOf(route: Route): object {
  const { summary, role, body, response } = route;
  return {
    summary,
    'x-role': role,
    security: role === 'anyone' ? [] : [{ token: [] }],
    parameters: parametersOf(route),
    requestBody: body && { content: json(toSchema(body, 'input')) },
    responses: {
      200: { description: 'Done', content: response && json(toSchema(response, 'output')) },
      default: { description: 'Refused', content: json({ $ref: '#/components/schemas/Error' }) },
    },
  };
}

export function describeApi(routes: readonly Route[]): Record<string, unknown> {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    (paths[route.path.replace(/:(\w+)/g, '{$1}')] ??= {})[route.method.toLowerCase()] = operationOf(route);
  }
  return {
    openapi: '3.1.0',
    info: { title: 'ElasticJob console', version: '1', description: 'Times in answers are epoch milliseconds.' },
    servers: [{ url: '..' }],
    paths,
    components: {
      schemas: { Error: toSchema(errorSchema, 'output') },
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
    },
  };
}
