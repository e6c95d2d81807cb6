// The sample on throw-away servers, for its tests, its benchmark and `npm run start:cluster`.
import { Redis } from 'ioredis';
import { type Connection, createConnection } from 'mysql2/promise';
import {
  type DatabaseServer,
  startMySql,
  startRedis,
  startZooKeeper,
  type ZooKeeperServer,
} from '../support/servers.js';
import { differences } from './differences.js';
import { Program } from './program.js';

export const SAMPLE = 'apps/inventory-sync/src/main.js';
export const READY = /Health and metrics are at (\S+)/;

export class SampleCluster {
  private readonly programs: Program[] = [];

  private constructor(
    readonly zookeeper: ZooKeeperServer,
    readonly redisServer: DatabaseServer,
    readonly mysqlServer: DatabaseServer,
    readonly redis: Redis,
    readonly mysql: Connection,
  ) {}

  static async start(): Promise<SampleCluster> {
    const [zookeeper, redis, mysql] = await Promise.all([startZooKeeper(), startRedis(), startMySql()]);
    return new SampleCluster(zookeeper, redis, mysql, new Redis(redis.url), await createConnection(mysql.url));
  }

  launch(env: NodeJS.ProcessEnv = {}, file: string = SAMPLE, args: string[] = []): Program {
    const servers = {
      ELASTICJOB_REG_CENTER_SERVER_LISTS: this.zookeeper.address,
      REDIS_URL: this.redisServer.url,
      MYSQL_URL: this.mysqlServer.url,
      HTTP_HOST: '127.0.0.1',
      HTTP_PORT: '0',
    };
    const program = new Program(file, { ...servers, ...env }, args);
    this.programs.push(program);
    return program;
  }

  differences(): Promise<string[]> {
    return differences(this.redis, this.mysql, ['A', 'B', 'C', 'D']);
  }

  async endPrograms(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    await Promise.all(this.programs.splice(0).map((program) => program.signal(signal)));
  }

  async stop(): Promise<void> {
    await this.endPrograms();
    this.redis.disconnect();
    this.mysql.destroy();
    await Promise.all([this.zookeeper.stop(), this.redisServer.stop(), this.mysqlServer.stop()]);
  }
}
