import type { ZodType } from 'zod';

/** The version of every document that this release stores. Raise it when an older release would misread one. */
export const FORMAT = 1;

export type Unreadable = 'garbled' | 'newer';

/** Reads a stored document. People can edit nodes by hand, so nothing is taken on trust. */
export function decode<Document extends object>(schema: ZodType<Document>, data: string): Document | Unreadable {
  let json: unknown;
  try {
    json = JSON.parse(data);
  } catch {
    return 'garbled';
  }
  const format = (json as { format?: unknown } | null)?.format;
  if (typeof format === 'number' && format > FORMAT) return 'newer';
  return schema.safeParse(json).data ?? 'garbled';
}

/** For documents where one that cannot be read is as good as none. */
export function decodeIfReadable<Document extends object>(
  schema: ZodType<Document>,
  data: string | undefined,
): Document | undefined {
  const document = data ? decode(schema, data) : undefined;
  return typeof document === 'object' ? document : undefined;
}

export function newerFormatMessage(path: string): string {
  return `${path} was stored by a newer release of nestjs-elasticjob (this one reads format ${FORMAT}) and is left alone. Upgrade this application.`;
}
