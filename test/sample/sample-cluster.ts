// The sample on throw-away servers, for its tests, its benchmark and `npm run start:cluster`.
import { Redis } from 'ioredis';
import { type Connection, createConnection, type RowDataPacket } from 'mysql2/promise';
import {
  type DatabaseServer,
  startMySql,
  startRedis,
  startZooKeeper,
  type ZooKeeperServer,
} from '../support/servers.js';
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

  /** The SKUs on which the two servers disagree. Latin-1 maps each byte to one character, so nothing is merged. */
  async differences(warehouses: string[] = ['A', 'B', 'C', 'D']): Promise<string[]> {
    const found: string[] = [];
    for (const warehouse of warehouses) {
      const sql = 'SELECT sku, quantity FROM stock WHERE warehouse = ?';
      const [rows] = await this.mysql.query<RowDataPacket[]>(sql, [warehouse]);
      const stored = new Map<string, string>(rows.map(({ sku, quantity }) => [sku.toString('latin1'), `${quantity}`]));
      const key = `stock:${warehouse}`;
      const [fields, quantities] = await Promise.all([this.redis.hkeysBuffer(key), this.redis.hvals(key)]);
      for (const [index, field] of fields.entries()) {
        const [sku, quantity] = [field.toString('latin1'), quantities[index]];
        if (stored.get(sku) !== quantity) found.push(`${warehouse}/${sku}: ${stored.get(sku)}, not ${quantity}`);
        stored.delete(sku);
      }
      for (const sku of stored.keys()) found.push(`${warehouse}/${sku}: not in Redis`);
    }
    return found;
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
