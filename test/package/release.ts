import { appendFileSync, cpSync, existsSync, symlinkSync, unlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { run } from '../support/servers/programs.js';

export interface Release {
  readonly tarball: string;
  readonly gitUrl: string;
}

/** Packs and commits a copy of the working tree, since a build begins by wiping `dist`. */
export async function release(folder: string): Promise<Release> {
  const { stdout: files } = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of files.split('\0').filter(existsSync)) cpSync(file, join(folder, file));
  const options = { cwd: folder };

  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  const { stdout: packed } = await run('npm', ['pack', '--silent', '--pack-destination', '..'], options);
  unlinkSync(join(folder, 'node_modules'));

  // npm installs the development dependencies of a git package. Their addons take minutes, and the build uses none.
  appendFileSync(join(folder, '.npmrc'), 'ignore-scripts=true\n');
  const settings = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  await run('git', ['init'], options);
  await run('git', ['add', '.'], options);
  await run('git', [...settings, 'commit', '--quiet', '--message', 'Release'], options);

  return { tarball: join(folder, '..', packed.trim().split('\n').at(-1)!), gitUrl: `git+${pathToFileURL(folder)}` };
}
