// Carries a request from Express or Fastify to the handler, and the response back.
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';

export interface PlatformRequest {
  readonly method: string;
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  /** These two follow the application's own "trust proxy" setting. */
  readonly ip?: string;
  readonly protocol: string;
  readonly body?: unknown;
  readonly user?: Record<string, unknown>;
  /** Express. */
  readonly route?: { path: string };
  /** Fastify. */
  readonly routeOptions?: { url: string };
  readonly raw?: IncomingMessage;
}

export interface PlatformResponse {
  status(code: number): unknown;
  header(name: string, value: string): unknown;
  send(body: Buffer): unknown;
}

/** Splits the path where the console is mounted. The matched route's pattern tells, whatever the prefix. */
export function locate(request: PlatformRequest): { mount: string[]; rest: string[]; search: string } {
  const pattern = request.routeOptions?.url ?? request.route?.path ?? '';
  const depth = pattern.replace(/\/?(\*\w*)?$/, '').split('/').length;
  const { pathname, search } = new URL(`http://console${request.url}`);
  const segments = pathname.split('/');
  return { mount: segments.slice(0, depth), rest: segments.slice(depth), search };
}

function bodyOf(request: PlatformRequest): RequestInit['body'] {
  const { method, body, headers } = request;
  if (method === 'GET' || method === 'HEAD' || headers['content-length'] === '0') return undefined;
  const stream = request.raw ?? (request as unknown as IncomingMessage);
  if (!stream.readableEnded) return Readable.toWeb(stream);
  // The application's parser has been at it.
  return Buffer.isBuffer(body) || typeof body === 'string' ? body : JSON.stringify(body);
}

export function toWebRequest(request: PlatformRequest, path: string): Request {
  // HTTP/2 names the host in a pseudo-header.
  const headers = new Headers({ host: String(request.headers[':authority']) });
  for (const [name, value] of Object.entries(request.headers))
    if (!name.startsWith(':')) headers.set(name, String(value));
  const origin = request.protocol === 'https' ? 'https://console' : 'http://console';
  return new Request(origin + path, { method: request.method, headers, body: bodyOf(request), duplex: 'half' });
}

export async function sendWebResponse(answer: Response, response: PlatformResponse): Promise<void> {
  const body = Buffer.from(await answer.arrayBuffer());
  response.status(answer.status);
  for (const [name, value] of answer.headers) response.header(name, value);
  response.send(body);
}
