import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';

export const run = promisify(execFile);
export const isRoot = process.getuid?.() === 0;

export function findProgram(name: string, otherFolders: string[] = []): string | undefined {
  return [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', ...otherFolders]
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

/** `TEST_SERVERS=local` keeps to local binaries although Docker is there. */
export async function dockerAnswers(): Promise<boolean> {
  if (process.env.TEST_SERVERS === 'local') return false;
  return run('docker', ['version', '--format', '{{.Server.Version}}'], { timeout: 10_000 }).then(
    ({ stdout }) => /^\d/.test(stdout),
    () => false,
  );
}

/** Finds a server's files, first installing its Debian package if they are missing. */
export async function locate(debianPackage: string, find: () => string | undefined): Promise<string> {
  // Files appear before their package is usable, so the lock is also taken just to wait for another worker.
  const lock = join(tmpdir(), `elasticjob-install-${process.getuid?.()}.lock`);
  if (existsSync(lock)) await run('flock', [lock, 'true']).catch(() => undefined);
  let cause: unknown;
  if (!find()) {
    const apt = `${isRoot ? '' : 'sudo -n '}env DEBIAN_FRONTEND=noninteractive RUNLEVEL=1 apt-get -qq -o DPkg::Lock::Timeout=300`;
    const script = `dpkg -s "$1" 2>/dev/null | grep -q 'ok installed' || { ${apt} update; ${apt} install -y --no-install-recommends "$1"; }`;
    await run('flock', [lock, 'sh', '-c', script, 'sh', debianPackage]).catch((error: unknown) => (cause = error));
  }
  const found = find();
  if (found) return found;
  throw new Error(
    `This needs the Debian package "${debianPackage}", which could not be installed. Run: sudo apt-get install ${debianPackage}`,
    { cause },
  );
}
