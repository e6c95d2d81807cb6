import { z } from 'zod';
import { PASSWORD_CHARACTERS } from '../auth/credentials.js';
import { HttpError } from '../http/http-error.js';
import { text } from './requests.js';
import { sessionSchema } from './responses.js';
import { type Route, route } from './route.js';

export const sessionRoutes: Route[] = [
  route({
    method: 'GET',
    path: '/api/session',
    role: 'anyone',
    summary: 'Who is logged in, if anyone',
    response: sessionSchema,
    handle: ({ identity, authenticator, cookie, http }) => ({
      user: identity,
      passwords: authenticator.acceptsPasswords,
      canLogOut: cookie.read(http) !== undefined,
    }),
  }),
  route({
    method: 'POST',
    path: '/api/login',
    role: 'anyone',
    summary: 'Log in with a password, which sets a cookie',
    body: z.strictObject({ name: text, password: z.string().max(PASSWORD_CHARACTERS.max) }),
    async handle({ body, address, authenticator, cookie, http, logger }) {
      const login = await authenticator.logIn(body.name, body.password, address);
      logger.log(`${login.identity.name} logged in to the console from ${address}`);
      cookie.write(http, login.cookie);
    },
  }),
  route({
    method: 'GET',
    path: '/api/login',
    role: 'anyone',
    summary: 'The printed login link, which sets a cookie and redirects to the page',
    query: z.object({ token: text }),
    handle({ query, authenticator, cookie, http }) {
      const login = authenticator.logInByLink(query.token);
      if (!login) throw new HttpError('UNAUTHENTICATED', 'This link is not valid. Each start prints a new one.');
      cookie.write(http, login.cookie);
      return http.redirect('../');
    },
  }),
  route({
    method: 'POST',
    path: '/api/logout',
    role: 'viewer',
    summary: 'End the session',
    handle({ authenticator, cookie, http }) {
      authenticator.logOut(cookie.read(http) ?? '');
      cookie.write(http);
    },
  }),
];
