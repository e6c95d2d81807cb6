import type { Context } from 'hono';
import type { z } from 'zod';
import { LIMITS } from '../../../elasticjob/src/support/limits.js';
import type { Route } from '../api/route.js';
import { HttpError } from './http-error.js';

function check(schema: z.ZodType | undefined, value: unknown): unknown {
  const result = schema?.safeParse(value);
  if (!result?.error) return result?.data;
  const problems = result.error.issues.slice(0, 5).map(({ path, message }) => [...path, message].join(': '));
  throw new HttpError('INVALID_ARGUMENT', problems.join('; '));
}

/** Counts what arrives, since a declared length may be absent or false. */
async function readText(body: AsyncIterable<Uint8Array> | null): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > LIMITS.requestBytes) {
      throw new HttpError('BODY_TOO_LARGE', `A request body may have at most ${LIMITS.requestBytes} bytes.`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

async function readJson(http: Context): Promise<unknown> {
  const text = await readText(http.req.raw.body?.values({ preventCancel: true }) ?? null);
  if (text === '') return {};
  // No form can send this type, which is a second defence against cross-site requests.
  if (!/^application\/json\b/i.test(http.req.header('Content-Type') ?? '')) {
    throw new HttpError('NOT_JSON', 'Send the body with "Content-Type: application/json".');
  }
  try {
    return JSON.parse(text);
  } catch {
    throw new HttpError('INVALID_ARGUMENT', 'The body is not valid JSON.');
  }
}

/** The query and the body, as the route's schemas admit them. */
export async function readInput(http: Context, route: Route): Promise<{ query: unknown; body: unknown }> {
  const { cluster, ...query } = http.req.query();
  return { query: check(route.query, query), body: route.body && check(route.body, await readJson(http)) };
}
