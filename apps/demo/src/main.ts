// npm start: three instances of the sample in one process, with no server.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type INestApplicationContext, Logger, type LogLevel } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ElasticJobService, EmbeddedStore } from 'nestjs-elasticjob';
import { DemoModule } from './demo.module.js';
import { serveConsole } from './serve-console.js';

const folder = process.env.DEMO_FOLDER || '.cache/demo';
mkdirSync(folder, { recursive: true });

// The listeners stay, because Ctrl-C arrives twice under npm: from the terminal, and passed on by npm.
const interrupted = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));

// The boot of three applications would bury the lines that matter.
const QUIET: LogLevel[] = ['fatal', 'error', 'warn'];

const registry = new EmbeddedStore();
const instances: INestApplicationContext[] = [];
for (const name of ['instance 1', 'instance 2', 'instance 3']) {
  const module = DemoModule.forInstance(name, registry, folder);
  instances.push(await NestFactory.createApplicationContext(module, { logger: QUIET }));
}

const jobs = instances[0]!.get(ElasticJobService);
await jobs.upsert('report-A', {
  handler: 'warehouseReport',
  description: 'Demo: made at run time from a handler',
  cron: '0/30 * * * * ?',
  jobParameter: 'A',
});
const page = await serveConsole({ operations: jobs, name: 'inventory-sync' });

console.log(`
Three instances share the four shards of stockSyncJob, one warehouse each, every five seconds.

  Console  ${page.loginUrl}
  Stock    ${join(folder, 'stock.sqlite')}

Drain an instance in the console and watch its shards move. priceFeedJob fails on purpose. Ctrl-C stops.
`);
Logger.overrideLogger([...QUIET, 'log']);
// So that the console has something to show before the first minute is out.
await Promise.all(['stocktakeJob', 'priceFeedJob', 'report-A'].map((name) => jobs.trigger(name)));

await interrupted;
await Promise.all([page.close(), ...instances.map((instance) => instance.close())]);
console.log('Stopped.');
