import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import Database from 'better-sqlite3';
import { scratchFolder } from '../support/servers/server-process.js';
import { Program } from './program.js';

it('npm start runs three instances with no server, serves the console beside a busy port, and stops on Ctrl-C', async () => {
  const [taken, folder] = [createServer().listen(0, '127.0.0.1'), scratchFolder('demo')];
  await once(taken, 'listening');
  const { port } = taken.address();
  const demo = new Program('apps/demo/src/main.js', { DEMO_FOLDER: folder.path, CONSOLE_PORT: `${port}` });
  try {
    const link = new URL((await demo.seen(/Console +(\S+)/))[1]);
    expect(link.hostname).toBe('127.0.0.1');
    expect(link.port).not.toBe(`${port}`);
    for (const [item, instance] of [1, 2, 3, 1].entries()) {
      await demo.seen(new RegExp(`\\[instance ${instance}] stockSyncJob shard ${item} for \\S+ succeeded`));
    }
    await demo.seen(/priceFeedJob shard 1 for \S+ succeeded/);
    await demo.seen(/report-A shard 0 for \S+ succeeded/);

    const login = await fetch(link, { redirect: 'manual' });
    const headers = { cookie: login.headers.get('set-cookie').split(';')[0] };
    const jobs = await (await fetch(new URL('/api/jobs', link), { headers })).text();
    for (const name of ['stockSyncJob', 'stocktakeJob', 'notifyBuyersJob', 'report-A']) expect(jobs).toContain(name);

    expect(await demo.signal('SIGINT')).toBe(0);
    expect(demo.lines.filter((line) => /WARN|ERROR/.test(line) && !line.includes('on purpose'))).toEqual([]);
    const stock = new Database(join(folder.path, 'stock.sqlite'));
    const counts = stock.prepare('SELECT count(*) FROM stock GROUP BY warehouse').pluck().all();
    stock.close();
    expect(counts).toEqual([500, 500, 500, 500]);
  } finally {
    await demo.signal('SIGKILL');
    taken.close();
    await folder.remove();
  }
});
