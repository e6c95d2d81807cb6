import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/**
 * The path of a built file that is started or served rather than imported, given relative to `dist/`.
 * Asking for the package by name also finds it from inside an application's bundle.
 */
export function packageFile(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve('nestjs-elasticjob/package.json')), 'dist', path);
}
