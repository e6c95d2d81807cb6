import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { createApiToken } from 'nestjs-elasticjob/console';
import { startZooKeeper } from '../support/servers.js';
import { run } from '../support/servers/programs.js';
import { FreshApplication } from './fresh-application.js';
import { release } from './release.js';

jest.setTimeout(900_000);

const { peerDependenciesMeta } = JSON.parse(readFileSync('package.json', 'utf8'));
const UNWANTED = [...Object.keys(peerDependenciesMeta), 'ioredis', 'react', 'react-dom', 'lucide-react', 'vite'];

const scratch = mkdtempSync(join(tmpdir(), 'elasticjob-package-'));
const cases = [
  { nest: 11, type: 'commonjs', from: 'tarball' },
  { nest: 12, type: 'module', from: 'tarball' },
  { nest: 12, type: 'module', from: 'gitUrl' },
].map((choice, index) => ({
  ...choice,
  app: new FreshApplication(join(scratch, `app-${index}`), choice.nest, choice.type),
}));

const installations = new Map();
let sources;
let zookeeper;

beforeAll(async () => {
  zookeeper = await startZooKeeper();
  sources = await release(join(scratch, 'repository'));
  // The slow install from git goes on while the others are tested.
  for (const { app, from } of cases) {
    const installation = app.install(sources[from], { borrowAddon: from === 'tarball' });
    installation.catch(() => undefined);
    installations.set(app, installation);
  }
});

afterAll(async () => {
  await Promise.allSettled([...installations.values(), zookeeper?.stop()]);
  rmSync(scratch, { recursive: true, force: true });
});

test('publint has nothing to say', async () => {
  expect((await run('npx', ['--no', '--', 'publint', '--strict', sources.tarball])).stdout).toContain('All good');
});

test('every way of resolving an entry point finds the right types', async () => {
  expect((await run('npx', ['--no', '--', 'attw', sources.tarball])).stdout).toContain('No problems found');
});

describe.each(cases)('Nest $nest as $type, from the $from', ({ app, nest, from }) => {
  const { token, tokenHash } = createApiToken();
  const variables = () => ({
    ELASTICJOB_REG_CENTER_SERVER_LISTS: zookeeper.address,
    ELASTICJOB_REG_CENTER_NAMESPACE: `${from}-${nest}`,
    TOKEN_HASH: tokenHash,
  });

  beforeAll(() => installations.get(app));

  test('installs no database driver, mailer or front-end package', () => {
    const { packages } = JSON.parse(readFileSync(join(app.folder, 'package-lock.json'), 'utf8'));
    const installed = Object.keys(packages).map((path) => path.split('node_modules/').at(-1));
    expect(installed).toContain('zookeeper');
    expect(installed.filter((name) => UNWANTED.includes(name))).toEqual([]);
  });

  test('compiles, with the declarations of every library checked', async () => {
    expect(await app.npx(['tsc'])).toBe('');
  });

  if (app.type === 'commonjs') {
    test('type-checks with moduleResolution node, which ignores "exports"', async () => {
      const options = ['--module', 'commonjs', '--moduleResolution', 'node', '--skipLibCheck'];
      expect(await app.npx(['tsc', '--noEmit', ...options])).toBe('');
    });
  }

  test('passes a Jest test that uses /testing', async () => {
    const loader = app.type === 'module' ? { NODE_OPTIONS: '--experimental-vm-modules' } : {};
    expect(await app.npx(['jest'], loader)).toContain('2 passed, 2 total');
  });

  describe('while it runs', () => {
    let running;
    beforeAll(() => void (running = app.start(variables())));
    afterAll(() => running.stop());

    test('both shards of its job run, and the command line triggers them', async () => {
      await running.printed(/hello east/);
      await running.printed(/hello west/);
      const report = await app.npx(['elasticjob', 'trigger', 'greetingJob', '--wait', '--json'], variables());
      expect(report.match(/"status": ?"succeeded"/g)).toHaveLength(2);
    });

    test('it serves the console: the page, its script and the API', async () => {
      await running.printed(/hello/);
      const [, origin] = await running.printed(/listening on (\S+)\n/);
      const get = (path) =>
        fetch(new URL(path, `${origin}/elasticjob/`), { headers: { authorization: `Bearer ${token}` } });
      const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await get('')).text());
      expect((await get(script)).headers.get('content-type')).toContain('javascript');
      expect(await (await get('api/jobs')).text()).toContain('greetingJob');
    });
  });

  test('names the package to install for a history database', async () => {
    const tracing = { ELASTICJOB_TRACING_URL: `sqlite:${join(app.folder, 'history.sqlite')}` };
    const running = app.start({ ...variables(), ...tracing });
    const [advice] = await running.printed(/npm install \S+\s/).finally(() => running.stop());
    expect(advice.trim()).toBe('npm install better-sqlite3');
  });
});
