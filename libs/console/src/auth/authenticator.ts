import { randomUUID } from 'node:crypto';
import type { Clock } from '../../../elasticjob/src/support/clock.js';
import type { ConsoleIdentity, ConsoleToken, ResolvedConsoleOptions } from '../console-options.js';
import { HttpError } from '../http/http-error.js';
import { passwordProof, proves } from './credentials.js';
import { LoginLimiter } from './login-limiter.js';
import { seal, unseal } from './seal.js';

interface Account {
  readonly identity: ConsoleIdentity;
  readonly hash: string;
}

interface Session {
  readonly id: string;
  readonly proof: string;
  readonly expiresAt: number;
}

export interface Login {
  readonly identity: ConsoleIdentity;
  readonly cookie: string;
}

export type AccessOptions = Pick<ResolvedConsoleOptions, 'users' | 'tokens' | 'sessionMilliseconds'> & {
  /** The token of the printed login link. */
  readonly link?: ConsoleToken;
};

const toAccount = ({ name, role }: ConsoleIdentity, hash: string): Account => ({ identity: { name, role }, hash });

/**
 * Turns credentials into identities. A session is its cookie, sealed with the account's hash: every replica with
 * the same users accepts it, and a new password ends it.
 */
export class Authenticator {
  private readonly users: Account[];
  private readonly links: Account[];
  private readonly tokens: Account[];
  private readonly limiter: LoginLimiter;
  /** The expiry of each session that logged out here. */
  private readonly ended = new Map<string, number>();

  constructor(
    private readonly options: AccessOptions,
    private readonly clock: Clock,
  ) {
    this.users = options.users.map((user) => toAccount(user, user.passwordHash));
    this.links = options.link ? [toAccount(options.link, options.link.tokenHash)] : [];
    this.tokens = [...options.tokens.map((token) => toAccount(token, token.tokenHash)), ...this.links];
    this.limiter = new LoginLimiter(clock);
  }

  get acceptsPasswords(): boolean {
    return this.users.length > 0;
  }

  async logIn(name: string, password: string, address: string): Promise<Login> {
    const succeeded = this.limiter.admit(address, name);
    const account = this.users.find(({ identity }) => identity.name === name);
    const proof = await passwordProof(password, account?.hash);
    if (!account || !proves(proof, account.hash)) throw new HttpError('UNAUTHENTICATED', 'Wrong name or password.');
    succeeded();
    return this.begin(account, proof);
  }

  logInByLink(token: string): Login | undefined {
    const account = this.links.find(({ hash }) => proves(token, hash));
    return account && this.begin(account, token);
  }

  logOut(cookie: string): void {
    for (const [id, expiresAt] of this.ended) if (expiresAt <= this.clock.now()) this.ended.delete(id);
    const session = this.open(cookie)?.session;
    if (session) this.ended.set(session.id, session.expiresAt);
  }

  byToken(token: string): ConsoleIdentity | undefined {
    return this.tokens.find(({ hash }) => proves(token, hash))?.identity;
  }

  byCookie(cookie: string): ConsoleIdentity | undefined {
    return this.open(cookie)?.account.identity;
  }

  private begin({ identity, hash }: Account, proof: string): Login {
    const session: Session = {
      id: randomUUID(),
      proof,
      expiresAt: this.clock.now() + this.options.sessionMilliseconds,
    };
    return { identity, cookie: `${seal(JSON.stringify(session), identity.name + hash)}.${identity.name}` };
  }

  private open(cookie: string): { account: Account; session: Session } | undefined {
    const [sealed = ''] = cookie.split('.', 1);
    const name = cookie.slice(sealed.length + 1);
    const account = [...this.users, ...this.links].find(({ identity }) => identity.name === name);
    const text = account && unseal(sealed, name + account.hash);
    if (!account || !text) return undefined;
    const session = JSON.parse(text) as Session;
    const live = session.expiresAt > this.clock.now() && !this.ended.has(session.id);
    return live && proves(session.proof, account.hash) ? { account, session } : undefined;
  }
}
