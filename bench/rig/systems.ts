import { delimiter, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Redis } from 'ioredis';
import { installJava } from '../../test/interop/install-java.js';
import { run } from '../../test/support/servers/programs.js';
import type { Workload } from '../workers/protocol.js';
import type { CommandLine } from './worker-process.js';

/** How to start a scheduler's workers. */
export interface System {
  readonly command: CommandLine;
  readonly server: string;
  readonly settings?: Partial<Workload>;
  /** A profile is written only on an orderly exit. */
  readonly profiled?: boolean;
}

/** For the results and profiles. */
export const OUTPUT_FOLDER = resolve('.cache/bench');

const worker = (name: string): string => fileURLToPath(new URL(`../workers/${name}.js`, import.meta.url));

export function ours(server: string, nodeFlags: string[] = []): System {
  const profiled = nodeFlags.includes('--cpu-prof');
  const folder = profiled ? [`--cpu-prof-dir=${OUTPUT_FOLDER}/profiles`] : [];
  return { command: [process.execPath, ...nodeFlags, ...folder, worker('ours')], server, profiled };
}

/** The released jars on a JVM with its default flags. */
export async function java(server: string, monitorExecution: boolean): Promise<System> {
  const classes = `${OUTPUT_FOLDER}/classes`;
  const classPath = [classes, await installJava()].join(delimiter);
  await run('javac', ['-proc:none', '-cp', classPath, '-d', classes, 'bench/workers/Worker.java']);
  const command = ['java', '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn', '-cp', classPath, 'Worker'] as const;
  return { command, server, settings: { monitorExecution } };
}

/** Empties the server, and sets it up as BullMQ's guide to production says. */
export async function bullmq(url: string): Promise<System> {
  const redis = new Redis(url);
  try {
    await redis.flushall();
    await redis.config('SET', 'appendonly', 'yes', 'appendfsync', 'everysec', 'maxmemory-policy', 'noeviction');
  } finally {
    redis.disconnect();
  }
  return { command: [process.execPath, worker('bullmq')], server: url };
}
