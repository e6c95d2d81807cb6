import { expect, test } from '@jest/globals';
import { defaultJobSettings } from '../../libs/elasticjob/src/config/job-options.js';
import { resolveModuleOptions } from '../../libs/elasticjob/src/config/module-options.js';
import { EmbeddedRegistry } from '../../libs/elasticjob/src/registry/embedded/embedded-registry.js';
import { EmbeddedStore } from '../../libs/elasticjob/src/registry/embedded/embedded-store.js';
import { assemble } from '../../libs/elasticjob/src/runtime/assemble.js';
import { CrashSwitch } from '../../libs/testing/src/crash-switch.js';
import { VirtualClock } from '../../libs/testing/src/virtual-clock.js';
import { startPostgres } from '../support/servers.js';
import { startTcpProxy } from '../support/tcp-proxy.js';

const START = Date.UTC(2030, 0, 1);

test('an instance that dies during a database outage loses no outcome and leaves no run "running"', async () => {
  const server = await startPostgres();
  const proxy = await startTcpProxy(server.port);
  const clock = new VirtualClock(START + 500);
  const store = new EmbeddedStore(clock);
  const logger = { debug() {}, log() {}, warn() {}, error() {} };
  const settings = { ...defaultJobSettings(), cron: '* * * * * ?', timeZone: 'UTC' };
  const starts = [];
  const jobs = [
    { name: 'quick', typeName: 'Quick', settings, run: (context) => void starts.push(context.scheduledTime - START) },
    {
      name: 'stuck',
      typeName: 'Stuck',
      settings: { ...settings, cron: '1 0 0 * * ?' },
      run: () => new Promise(() => {}),
    },
  ];
  async function boot(url) {
    const life = new CrashSwitch(clock, new EmbeddedRegistry(store, 'shop'));
    const options = resolveModuleOptions({ regCenter: { embedded: true }, tracing: { url } });
    const runtime = await assemble(options, { logger, clock: life.clock, registry: life.registry });
    await Promise.all([runtime.engine.start({ jobs, handlers: [], strategies: new Map() }), clock.advance(0)]);
    const read = async (job) => (await runtime.engine.operations.history(job, { limit: 500 })).rows;
    return { life, runtime, read };
  }

  const doomed = await boot(server.url.replace(`:${server.port}`, `:${proxy.port}`));
  await clock.advance(3_000);
  expect(await doomed.read('stuck')).toMatchObject([{ status: 'running' }]);
  proxy.cut();
  await clock.advance(7_000);
  doomed.life.crash();
  const successor = await boot(server.url);
  await clock.advance(2_000);

  const everySecond = Array.from({ length: 12 }, (_, index) => (index + 1) * 1_000);
  expect(starts).toEqual(everySecond);
  expect((await successor.read('quick')).map((row) => row.scheduledTime - START).reverse()).toEqual(everySecond);
  expect(await successor.read('stuck')).toMatchObject([{ status: 'lost' }]);

  doomed.life.releaseTimers();
  await Promise.all([successor.runtime.close(), doomed.runtime.close(), clock.advance(60_000)]);
  await proxy.stop();
  await server.stop();
}, 180_000);
