import { dirname, join } from 'node:path';
import { ElasticJobError } from './errors.js';

/**
 * The path of a built file that is started or served rather than imported, given relative to `dist/`.
 * Asking for the package by name also finds it from inside an application's bundle.
 */
export function packageFile(path: string): string {
  // Not imported, since webpack would then replace the look-up with a module number.
  const { createRequire } = process.getBuiltinModule('node:module');
  let cause: unknown;
  // A bundler may fix `import.meta.url` to where the build ran. The bundle itself is then the entry file.
  for (const origin of [import.meta.url, ...process.argv.slice(1, 2)]) {
    try {
      return join(dirname(createRequire(origin).resolve('nestjs-elasticjob/package.json')), 'dist', path);
    } catch (error) {
      cause ??= error;
    }
  }
  throw new ElasticJobError(
    'MISSING_PACKAGE',
    'A bundle needs the package "nestjs-elasticjob" installed beside it. Run: npm install nestjs-elasticjob',
    { cause },
  );
}
