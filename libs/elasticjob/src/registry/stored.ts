import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { compile, type ZodType } from 'zod';

/** The version of every document that this release stores. Raise it when an older release would misread one. */
export const FORMAT = 1;

export type Unreadable = 'garbled' | 'newer';

const PACKED_FROM_BYTES = 262_144;

/** A large document is compressed. A plan holds its item parameters several times over, and must fit one node. */
export function encode(document: object): string {
  const json = JSON.stringify(document);
  if (Buffer.byteLength(json) < PACKED_FROM_BYTES) return json;
  const packed = brotliCompressSync(json, { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } }).toString('base64');
  return JSON.stringify({ format: FORMAT, packed });
}

const compiledSchemas = new WeakMap<ZodType, ZodType>();

function compiled<Schema extends ZodType>(schema: Schema): Schema {
  if (!compiledSchemas.has(schema)) compiledSchemas.set(schema, compile(schema));
  return compiledSchemas.get(schema) as Schema;
}

/** Reads a stored document. People can edit nodes by hand, so nothing is taken on trust. */
export function decode<Document extends object>(schema: ZodType<Document>, data: string): Document | Unreadable {
  try {
    const json = JSON.parse(data) as { format?: unknown; packed?: unknown } | null;
    if (typeof json?.format === 'number' && json.format > FORMAT) return 'newer';
    if (typeof json?.packed !== 'string') return compiled(schema).safeParse(json).data ?? 'garbled';
    return decode(
      schema,
      brotliDecompressSync(Buffer.from(json.packed, 'base64'), { maxOutputLength: 2 ** 26 }).toString(),
    );
  } catch {
    return 'garbled';
  }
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
