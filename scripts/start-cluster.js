// npm run start:cluster: three processes of the sample on throw-away ZooKeeper, Redis and MySQL servers.
import { serveConsole } from '../dist/esm/apps/demo/src/serve-console.js';
import { seedRedis } from '../dist/esm/apps/inventory-sync/src/seed/seed-redis.js';
import { READY, SampleCluster } from '../dist/esm/test/sample/sample-cluster.js';

const SKUS = 10_000;

console.log('Starting ZooKeeper, Redis and MySQL…');
const cluster = await SampleCluster.start();
// The listeners stay, because Ctrl-C arrives twice under npm: from the terminal, and passed on by npm.
const interrupted = new Promise((resolve) =>
  process.on('SIGINT', resolve).on('SIGTERM', resolve).on('SIGHUP', resolve),
);

try {
  await seedRedis(cluster.redis, SKUS);
  const programs = [1, 2, 3].map((number) =>
    cluster.launch().on('line', (line) => {
      if (!/\[(NestFactory|InstanceLoader|Route\w+|NestApplication)]/.test(line)) console.log(`${number} | ${line}`);
    }),
  );
  await Promise.all(programs.map((program) => program.seen(READY)));

  const regCenter = { serverLists: cluster.zookeeper.address, namespace: 'inventory-sync' };
  const page = await serveConsole({
    clusters: { 'inventory-sync': { regCenter, tracing: { url: cluster.mysqlServer.url } } },
  });
  console.log(`
Three processes sync ${SKUS} SKUs from Redis to MySQL every ten seconds.

  Console    ${page.loginUrl}
  Processes  ${programs.map(({ child }) => child.pid).join(', ')}

Kill one and watch its shards move, or add one:

  ELASTICJOB_REG_CENTER_SERVER_LISTS=${regCenter.serverLists} REDIS_URL=${cluster.redisServer.url} \\
    MYSQL_URL=${cluster.mysqlServer.url} HTTP_PORT=0 npm run sample

Ctrl-C stops everything and deletes the data.
`);
  await interrupted;
  await Promise.all([page.close(), cluster.endPrograms('SIGTERM')]);
} finally {
  await cluster.stop();
}
console.log('Stopped.');
