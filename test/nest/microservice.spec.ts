import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterEach, expect, test } from '@jest/globals';
import { Transport } from '@nestjs/microservices';
import { ElasticJob, ElasticJobService } from 'nestjs-elasticjob';
import { Applications, runOnce } from './boot.js';

@ElasticJob({})
class QuietJob {
  execute() {}
}

const applications = new Applications();
afterEach(() => applications.close());

async function microserviceOn(port) {
  const module = await applications.compile({ providers: [QuietJob] });
  return module.createNestMicroservice({ transport: Transport.TCP, options: { host: '127.0.0.1', port } });
}

test('a microservice that listens runs its jobs', async () => {
  const app = await microserviceOn(0);
  await app.listen();
  const { service } = await applications.init(app);
  expect(await runOnce(service, QuietJob)).toMatchObject([{ status: 'succeeded' }]);
});

test('a microservice whose port is taken starts no job', async () => {
  const holder = createServer().listen(0, '127.0.0.1');
  await once(holder, 'listening');
  const app = await microserviceOn(holder.address().port);
  await expect(app.listen().finally(() => holder.close())).rejects.toMatchObject({ code: 'EADDRINUSE' });
  await applications.init(app);
  await expect(app.get(ElasticJobService).ready()).rejects.toThrow('before its jobs had started');
  expect(applications.logged).toContain('error: No job runs in this process: the application could not listen');
});
