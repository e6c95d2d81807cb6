import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterEach, expect, it } from '@jest/globals';
import { ElasticJob } from 'nestjs-elasticjob';
import { freePort } from '../support/servers/ports.js';
import { Applications } from '../nest/boot.js';

@ElasticJob({ name: 'sync', jobParameter: 'password=hunter2' })
class SyncJob {
  execute() {}
}

const applications = new Applications();
afterEach(() => applications.close());
const ask = (port, line) => text(connect(port, '127.0.0.1').end(line));

it('a worker answers dump@job and nothing else, until it stops', async () => {
  const port = await freePort();
  await applications.boot({ options: { dump: { port }, instance: { ip: '10.0.0.1' } }, providers: [SyncJob] });
  const dump = await ask(port, 'dump@sync\r\n');
  expect(dump).toMatch(/^\/sync\/instances\/ip1@-@\S+ \| jobInstanceId: ip1/m);
  expect(dump).not.toMatch(/hunter2|10\.0\.0\.1/);
  for (const line of ['dump@nobody\n', 'dump@../sync\n', 'dump@_cluster\n', 'hello\n', ''])
    expect(await ask(port, line)).toBe('');

  await expect(applications.boot({ options: { dump: { port } } })).rejects.toThrow(
    `cannot listen on 127.0.0.1:${port}`,
  );
  await applications.close();
  await expect(ask(port, 'dump@sync\n')).rejects.toThrow('ECONNREFUSED');
});
