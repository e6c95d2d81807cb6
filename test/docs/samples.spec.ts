import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { resolveJob } from '../../libs/elasticjob/src/config/job-options.js';
import { loadElasticJobConfig } from '../../libs/elasticjob/src/config/load-configuration.js';
import { resolveModuleOptions } from '../../libs/elasticjob/src/config/module-options.js';
import { run } from '../support/servers/programs.js';
import { samplesIn } from './manual.js';

const scratch = mkdtempSync(join(tmpdir(), 'elasticjob-docs-'));
afterAll(() => rmSync(scratch, { recursive: true }));

test('every TypeScript sample compiles, and every export is in the manual and has TSDoc', async () => {
  expect((await run(process.execPath, ['dist/esm/test/docs/compile-samples.js'])).stdout).toBe('');
}, 300_000);

const configurations = samplesIn('yaml', 'yml').filter(({ code }) => /^elasticjob:/m.test(code));

test.each(configurations)('the configuration at $path:$line is accepted', ({ code }) => {
  const file = join(scratch, 'application.yml');
  writeFileSync(file, code);
  const placeholders = [...code.matchAll(/\$\{(\w+)}/g)].map(([, name]) => name);
  const env = Object.fromEntries(
    placeholders.map((name) => [name, /URL|WEBHOOK/.test(name) ? 'https://example.com' : 'x']),
  );

  const written = loadElasticJobConfig({ file, env });
  const { notices, defaults, jobs } = resolveModuleOptions({ regCenter: { embedded: true }, ...written });
  expect(notices).toEqual([]);
  for (const [name, options] of Object.entries(jobs)) expect(() => resolveJob(name, defaults, options)).not.toThrow();
});
