import { METHODS, validateHeaderName, validateHeaderValue } from 'node:http';

export interface HttpTarget {
  readonly url: URL;
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly connectTimeoutMilliseconds: number;
  readonly readTimeoutMilliseconds: number;
}

type Props = Readonly<Record<string, string>>;

const HEADER_PREFIX = 'http.headers.';
const METHODS_WITH_BODY = ['POST', 'PUT', 'PATCH', 'DELETE'];

/** Reads the `http.*` props. Messages never quote the address or a header's value, which may hold a credential. */
export function readHttpTarget(props: Props): HttpTarget {
  const url = URL.parse(props['http.uri'] ?? '');
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new Error('props "http.uri" is required, and must be a URL that starts with http:// or https://');
  }
  const method = props['http.method']?.toUpperCase() ?? '';
  if (!METHODS.includes(method) || method === 'CONNECT') {
    throw new Error(`props "http.method" is "${method}"; expected a method such as GET, POST, PUT or DELETE`);
  }
  const body = (METHODS_WITH_BODY.includes(method) && props['http.data']) || undefined;
  return {
    url,
    method,
    body,
    headers: { ...readHeaders(props), ...(body && { 'content-length': String(Buffer.byteLength(body)) }) },
    connectTimeoutMilliseconds: readTimeout(props, 'http.connect.timeout.milliseconds', 3000),
    readTimeoutMilliseconds: readTimeout(props, 'http.read.timeout.milliseconds', 5000),
  };
}

function readHeaders(props: Props): Record<string, string> {
  const headers = Object.entries(props)
    .filter(([key]) => key.startsWith(HEADER_PREFIX))
    .map(([key, value]): [string, string] => [key.slice(HEADER_PREFIX.length), value]);
  if (props['http.content.type']) headers.push(['content-type', props['http.content.type']]);
  for (const [name, value] of headers) {
    validateHeaderName(name);
    validateHeaderValue(name, value);
  }
  return Object.fromEntries(headers);
}

function readTimeout(props: Props, key: string, byDefault: number): number {
  const text = props[key] ?? String(byDefault);
  if (!/^\d+$/.test(text)) throw new Error(`props "${key}" is "${text}"; expected a whole number, or 0 for no limit`);
  return Number(text);
}
