import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Registry, Session } from '../../libs/elasticjob/src/registry/registry.js';
import { ZookeeperRegistry } from '../../libs/elasticjob/src/registry/zookeeper/zookeeper-registry.js';
import { packageFile } from '../../libs/elasticjob/src/support/package-file.js';

/** Remembers events, so that a test can wait for one that may have happened already. */
export class EventLog {
  readonly seen: string[] = [];
  private readonly emitter = new EventEmitter();

  readonly add = (event: string) => {
    this.seen.push(event);
    this.emitter.emit('event');
  };

  async until(event: string, times = 1) {
    while (this.seen.filter((seen) => seen === event).length < times) await once(this.emitter, 'event');
  }
}

export function zookeeperOptions(serverLists: string, options = {}) {
  const timeouts = { sessionTimeoutMilliseconds: 30_000, connectionTimeoutMilliseconds: 30_000 };
  return { serverLists, namespace: randomUUID(), ...timeouts, ...options };
}

/** Opens sessions and processes, and ends them all after a test. */
export class Harness {
  readonly logged: string[] = [];
  private readonly cleanUps: (() => unknown)[] = [];

  defer(cleanUp: () => unknown) {
    this.cleanUps.push(cleanUp);
  }

  async own<Server extends { stop(): Promise<void> }>(starting: Promise<Server>) {
    const server = await starting;
    this.defer(() => server.stop());
    return server;
  }

  registry(options) {
    const note = (message: string) => void this.logged.push(message);
    return new ZookeeperRegistry(options, { debug: note, log: note, warn: note, error: note });
  }

  async open(registry: Registry) {
    const events = new EventLog();
    const session = await registry.connect(events.add);
    this.defer(() => session.close());
    return { session, events };
  }

  connect(options) {
    return this.open(this.registry(options));
  }

  /** Runs a fixture as the leader of a process group. */
  spawn(fixture: string, argument: unknown, env = {}) {
    const file = packageFile(`esm/test/registry/fixtures/${fixture}.js`);
    const child: ChildProcess = spawn(process.execPath, [file, JSON.stringify(argument)], {
      stdio: ['pipe', 'inherit', 'inherit', 'ipc'],
      env: { ...process.env, ...env },
      detached: true,
    });
    const events = new EventLog();
    const values = {};
    child.on('message', ([event, value]: [string, unknown]) => {
      values[event] = value;
      events.add(event);
    });
    child.on('exit', () => events.add('exit'));
    this.defer(() => child.kill('SIGKILL'));
    const ask = async (command: string) => {
      const answered = events.until(command, events.seen.filter((seen) => seen === command).length + 1);
      child.send(command);
      await answered;
      return values[command];
    };
    return { child, events, values, ask };
  }

  async cleanUp() {
    for (const cleanUp of this.cleanUps.splice(0).reverse()) await cleanUp();
    this.logged.length = 0;
  }
}

export function keeperPidOf(session): number {
  return session.keeper.child.pid;
}

export async function untilAbsent(session: Session, path: string) {
  for (let present = true; present;) {
    present = await new Promise((resolve, reject) => {
      session.exists(path, () => resolve(true)).then((stat) => stat ?? resolve(false), reject);
    });
  }
}

export async function eventually(condition: () => unknown) {
  while (!(await condition())) await sleep(10);
}

/** An orphan stays a zombie in a container whose first process reaps nothing. */
export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
