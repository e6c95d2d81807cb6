// Turns TypeScript into JavaScript under dist/, which mirrors the repository. It checks no types.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { transformFileSync } from '@swc/core';
import { swcOptions } from './swc-options.js';

const root = fileURLToPath(new URL('..', import.meta.url));

function sourcesIn(folder) {
  if (!existsSync(join(root, folder))) return [];
  return readdirSync(join(root, folder), { recursive: true })
    .filter((file) => /(?<!\.spec|\.d)\.ts$/.test(file) && !/(^|[\\/])(web|node_modules)[\\/]/.test(file))
    .map((file) => join(folder, file));
}

export function compile(format, moduleType, folders) {
  for (const file of folders.flatMap(sourcesIn)) {
    const source = join(root, file);
    const target = join(root, 'dist', format, file.replace(/\.ts$/, '.js'));
    if (existsSync(target) && statSync(target).mtimeMs > statSync(source).mtimeMs) continue;
    const { code } = transformFileSync(source, swcOptions(moduleType));
    mkdirSync(dirname(target), { recursive: true });
    // A process that starts meanwhile must never load half a file.
    const draft = `${target}.${process.pid}`;
    writeFileSync(draft, code, { mode: readFileSync(source, 'utf8').startsWith('#!') ? 0o755 : 0o644 });
    renameSync(draft, target);
  }
}

/** Tests and benchmarks start real processes, so their programs are compiled too. Also Jest's global set-up. */
export default function compileForDevelopment() {
  compile('esm', 'es6', ['libs', 'apps', 'test', 'bench']);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) compileForDevelopment();
