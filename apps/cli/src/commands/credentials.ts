import { createInterface } from 'node:readline';
import { createApiToken, hashPassword } from '../../../../libs/console/src/auth/credentials.js';
import type { GlobalOptions } from '../arguments.js';
import { print } from '../output/print.js';

/** From standard input, never from an argument, which shell history and `ps` would show. */
async function readPassword(): Promise<string> {
  const terminal = process.stdin.isTTY;
  if (terminal) process.stderr.write('Password: ');
  // With no output, what is typed is not echoed.
  const lines = createInterface({ input: process.stdin, terminal });
  try {
    for await (const line of lines) return line;
    return '';
  } finally {
    lines.close();
    if (terminal) process.stderr.write('\n');
  }
}

export async function printPasswordHash(options: GlobalOptions): Promise<void> {
  const passwordHash = await hashPassword(await readPassword());
  print(options, { passwordHash }, () => passwordHash);
}

export function printNewToken(options: GlobalOptions): void {
  const created = createApiToken();
  print(options, created, () => `token:     ${created.token}\ntokenHash: ${created.tokenHash}`);
}
