import { createHash } from 'node:crypto';

export function randomId(random: () => number, length: number): string {
  return Array.from({ length }, () => Math.floor(random() * 36).toString(36)).join('');
}

/** An id that follows from its parts, so that repeating a step makes no second copy. */
export function derivedId(...parts: (string | number)[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}
