import { expect, it } from '@jest/globals';
import { Authenticator } from './authenticator.js';
import { createApiToken } from './credentials.js';
import { LoginLimiter } from './login-limiter.js';
import { seal } from './seal.js';

const createClock = () => ({
  time: 0,
  now() {
    return this.time;
  },
  monotonic() {
    return this.time;
  },
});

function setUp() {
  const clock = createClock();
  const { token, tokenHash } = createApiToken();
  const link = { name: 'local', role: 'operator', tokenHash };
  const authenticator = new Authenticator({ users: [], tokens: [], link, sessionMilliseconds: 1000 }, clock);
  return { clock, token, tokenHash, authenticator };
}

it('ends a session when its time is up', () => {
  const { clock, token, authenticator } = setUp();
  const { cookie } = authenticator.logInByLink(token);
  clock.time = 999;
  expect(authenticator.byCookie(cookie)).toEqual({ name: 'local', role: 'operator' });
  clock.time = 1000;
  expect(authenticator.byCookie(cookie)).toBeUndefined();
});

it('accepts no session made from the configured hash alone', () => {
  const { token, tokenHash, authenticator } = setUp();
  const cookieWith = (proof) => `${seal(JSON.stringify({ id: 'x', proof, expiresAt: 1 }), `local${tokenHash}`)}.local`;
  expect(authenticator.byCookie(cookieWith(tokenHash.split(':')[1]))).toBeUndefined();
  expect(authenticator.byCookie(cookieWith(token))).toBeDefined();
});

it.each([
  ['one name from one address', 5, () => ['address', 'name']],
  ['many names from one address', 50, (n) => ['address', `name ${n}`]],
  ['one name from many addresses', 50, (n) => [`address ${n}`, 'name']],
])('limits failed logins at %s for five minutes', (_, limit, attempt) => {
  const clock = createClock();
  const limiter = new LoginLimiter(clock);
  for (let n = 0; n < limit; n++) limiter.admit(...attempt(n));
  clock.time = 299_000;
  expect(() => limiter.admit(...attempt(limit))).toThrow('Try again in 1 s.');
  clock.time = 300_000;
  expect(() => limiter.admit(...attempt(limit))).not.toThrow();
});
