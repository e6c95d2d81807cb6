// Builds the package: ESM, CommonJS, type declarations for both, and the console's page.
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'vite';
import { compile } from './compile.js';

rmSync('dist', { recursive: true, force: true });
compile('esm', 'es6', ['libs', 'apps']);
compile('cjs', 'commonjs', ['libs']);
writeFileSync('dist/cjs/package.json', JSON.stringify({ type: 'commonjs' }));
await build({ root: 'libs/console/web' });

execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json'], { stdio: 'inherit' });
cpSync('dist/esm/libs', 'dist/cjs/libs', { recursive: true, filter: (path) => !path.endsWith('.js') });
