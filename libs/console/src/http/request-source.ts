import { isIP } from 'node:net';
import type { MiddlewareHandler } from 'hono';
import { HttpError } from './http-error.js';

const parseHost = (host: string | undefined): URL | null => URL.parse(`http://${host}`);

/** Against DNS rebinding: a page that has pointed its own name at this address still sends that name. */
export function onlyKnownHosts(allowedHosts: readonly string[]): MiddlewareHandler {
  return (http, next) => {
    const name = parseHost(http.req.header('Host'))?.hostname ?? '';
    const isAddress = isIP(name.replace(/^\[|\]$/g, '')) !== 0;
    if (isAddress || name === 'localhost' || allowedHosts.includes(name) || allowedHosts.includes('*')) return next();
    throw new HttpError('HOST_NOT_ALLOWED', `The console does not answer to "${name}". Add it to allowedHosts.`);
  };
}

/**
 * Refuses what another site's page asks of a browser, reads included, since the application may have opened CORS.
 * Browsers send `Sec-Fetch-Site` only to HTTPS and localhost; elsewhere `Origin` decides. Other programs send neither.
 */
export function onlySameOrigin(allowedHosts: readonly string[]): MiddlewareHandler {
  return (http, next) => {
    const { 'sec-fetch-site': site, 'sec-fetch-mode': mode, origin, host } = http.req.header();
    const followsLink = http.req.method === 'GET' && mode === 'navigate';
    const isOwn = (from: URL | null): boolean =>
      from !== null && (from.host === parseHost(host)?.host || allowedHosts.includes(from.hostname));
    const trusted = site ? site === 'same-origin' || followsLink : origin === undefined || isOwn(URL.parse(origin));
    if (trusted) return next();
    throw new HttpError('CROSS_SITE', 'Requests from other sites are refused. Behind a proxy, set allowedHosts.');
  };
}
