// Configuration holds only the SHA-256 of a *proof*: of a token itself, or of the scrypt key of a password.
// A session carries the proof, so someone who has read the configuration still cannot make one.
import { createHash, randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { ElasticJobError } from '../../../elasticjob/src/support/errors.js';

// Colons, because a `$` would be taken for a placeholder in YAML, `.env` and Compose files.
export const PASSWORD_HASH = /^scrypt:[\w-]{22}:[\w-]{43}$/;
export const TOKEN_HASH = /^sha256:[\w-]{43}$/;
export const PASSWORD_CHARACTERS = { min: 8, max: 1024 } as const;

/** 32 MB and about 0.2 s for each guess. */
const SCRYPT_COST = { N: 2 ** 15, r: 8, p: 3, maxmem: 64 * 2 ** 20 };

const digest = (proof: string): string => createHash('sha256').update(proof).digest('base64url');

function deriveKey(password: string, salt: string): Promise<string> {
  return new Promise((resolve, reject) =>
    scrypt(password.normalize('NFKC'), salt, 32, SCRYPT_COST, (error, key) =>
      error ? reject(error) : resolve(key.toString('base64url')),
    ),
  );
}

/** Makes the `passwordHash` of a console user. */
export async function hashPassword(password: string): Promise<string> {
  const { min, max } = PASSWORD_CHARACTERS;
  if (password.length < min || password.length > max) {
    throw new ElasticJobError('INVALID_ARGUMENT', `A password must have ${min} to ${max} characters.`);
  }
  const salt = randomBytes(16).toString('base64url');
  return `scrypt:${salt}:${digest(await deriveKey(password, salt))}`;
}

/** Makes a random API token, for its holder, and its `tokenHash`, for the console's options. */
export function createApiToken(): { token: string; tokenHash: string } {
  const token = `ej_${randomBytes(32).toString('base64url')}`;
  return { token, tokenHash: `sha256:${digest(token)}` };
}

/** Takes as long without a hash, so that timing does not tell which names exist. */
export function passwordProof(password: string, hash: string | undefined): Promise<string> {
  return deriveKey(password, hash?.split(':')[1] ?? '');
}

export function proves(proof: string, hash: string): boolean {
  return timingSafeEqual(Buffer.from(digest(proof)), Buffer.from(hash.slice(hash.lastIndexOf(':') + 1)));
}
