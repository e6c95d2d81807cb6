import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startContainer } from './containers.js';
import { ask, freePort, LOOPBACK } from './ports.js';
import { dockerAnswers, locate, run } from './programs.js';
import { scratchFolder, ServerProcess } from './server-process.js';

const JAR = '/usr/share/java/zookeeper.jar';

export interface ZooKeeperOptions {
  /** A session lasts two ticks or more, and expires up to one tick late. Default: 200. */
  readonly tickTime?: number;
  /** For benchmarks: the optimising compiler and ZooKeeper's own syncing to disk, at the price of a slower start. */
  readonly fullSpeed?: boolean;
  /** Use local binaries even where Docker answers. */
  readonly local?: boolean;
}

export interface ZooKeeperServer {
  /** `host:port`, as `serverLists` takes it. */
  readonly address: string;
  readonly port: number;
  /** Answers a four-letter command such as `mntr`, `srvr` or `cons`; with nothing while the server is down. */
  command(word: string): Promise<string>;
  /** As a crash would. */
  kill(): Promise<void>;
  /** Copies the data as it is now, for `restart({ data: 'backup' })`. */
  backUp(): Promise<void>;
  /** Kills the server if it runs, and starts it on the same port. Default: with its data kept. */
  restart(options?: { data?: 'kept' | 'wiped' | 'backup' }): Promise<void>;
  stop(): Promise<void>;
}

export interface LocalZooKeeperServer extends ZooKeeperServer {
  /** Holds its snapshots and transaction logs. */
  readonly dataFolder: string;
}

export async function startZooKeeper(options: ZooKeeperOptions = {}): Promise<ZooKeeperServer> {
  if (!options.local && (await dockerAnswers())) return startInContainer(options);
  const server = await prepareLocalZooKeeper(options);
  await server.restart();
  return server;
}

function settings({ tickTime = 200, fullSpeed }: ZooKeeperOptions): string[] {
  return [
    `tickTime=${tickTime}`,
    'maxSessionTimeout=120000',
    'maxClientCnxns=0',
    'admin.enableServer=false',
    '4lw.commands.whitelist=*',
    ...(fullSpeed ? [] : ['forceSync=no', 'preAllocSize=1024']),
  ];
}

function jvmFlags({ fullSpeed }: ZooKeeperOptions): string[] {
  return fullSpeed ? ['-Xmx1g'] : ['-Xmx512m', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData'];
}

async function isServing(port: number): Promise<boolean> {
  return (await ask(port, 'srvr')).includes('Mode: ');
}

/** Not yet started. A member of an ensemble has an id and the lines that name its peers. */
export async function prepareLocalZooKeeper(
  options: ZooKeeperOptions,
  member?: { id: number; settings: string[] },
): Promise<LocalZooKeeperServer> {
  const jar = await locate('zookeeper', () => (existsSync(JAR) ? JAR : undefined));
  const folder = scratchFolder('zookeeper');
  const [data, backup] = [join(folder.path, 'data'), join(folder.path, 'backup')];
  const port = await freePort();
  const lines = [`dataDir=${data}`, `clientPort=${port}`, `clientPortAddress=${LOOPBACK}`, ...settings(options)];
  writeFileSync(join(folder.path, 'zoo.cfg'), [...lines, ...(member?.settings ?? [])].join('\n'));
  const args = [
    ...jvmFlags(options),
    '-Dzookeeper.jmx.log4j.disable=true',
    '-Dorg.slf4j.simpleLogger.defaultLogLevel=error',
  ];
  args.push(
    '-cp',
    `${jar}:/usr/share/java/slf4j-simple.jar`,
    'org.apache.zookeeper.server.quorum.QuorumPeerMain',
    'zoo.cfg',
  );

  let server: ServerProcess | undefined;
  const kill = async (): Promise<void> => server?.kill();
  return {
    address: `${LOOPBACK}:${port}`,
    port,
    dataFolder: join(data, 'version-2'),
    command: (word) => ask(port, word),
    kill,
    async backUp() {
      rmSync(backup, { recursive: true, force: true });
      cpSync(data, backup, { recursive: true });
    },
    async restart({ data: wanted = 'kept' } = {}) {
      await kill();
      if (wanted !== 'kept') rmSync(data, { recursive: true, force: true });
      if (wanted === 'backup') cpSync(backup, data, { recursive: true });
      mkdirSync(data, { recursive: true });
      if (member) writeFileSync(join(data, 'myid'), `${member.id}`);
      server = new ServerProcess('java', args, { cwd: folder.path });
      // A member serves only once a quorum is up, which may take another restart.
      await server.waitUntil(async () => (member ? (await ask(port, 'ruok')) === 'imok' : isServing(port)));
    },
    stop: () => kill().then(() => folder.remove()),
  };
}

/** The container outlives the server in it, so that killing and restarting keep the port and the data. */
async function startInContainer(options: ZooKeeperOptions): Promise<ZooKeeperServer> {
  const { container, port } = await startContainer({
    image: 'zookeeper:3.8',
    port: 2181,
    readyLog: /idle/,
    environment: { JVMFLAGS: jvmFlags(options).join(' ') },
    command: ['sh', '-c', 'echo idle; while :; do sleep 1; done'],
  });
  const shell = async (script: string): Promise<void> =>
    void (await run('docker', ['exec', container.getId(), 'sh', '-c', script]));
  const kill = (): Promise<void> => shell('[ ! -f /tmp/pid ] || { kill -9 "$(cat /tmp/pid)"; rm /tmp/pid; }');
  await shell(`printf '%s\\n' dataDir=/tmp/data clientPort=2181 '${settings(options).join("' '")}' > /tmp/zoo.cfg`);
  const server: ZooKeeperServer = {
    address: `${LOOPBACK}:${port}`,
    port,
    command: (word) => ask(port, word),
    kill,
    backUp: () => shell('rm -rf /tmp/backup && cp -r /tmp/data /tmp/backup'),
    async restart({ data = 'kept' } = {}) {
      await kill();
      if (data !== 'kept') await shell('rm -rf /tmp/data');
      if (data === 'backup') await shell('cp -r /tmp/backup /tmp/data');
      await shell('zkServer.sh start-foreground /tmp/zoo.cfg > /tmp/log 2>&1 & echo $! > /tmp/pid');
      for (const deadline = performance.now() + 120_000; !(await isServing(port)); await sleep(50)) {
        if (performance.now() > deadline) throw new Error(`ZooKeeper did not start in container ${container.getId()}`);
      }
    },
    stop: async () => void (await container.stop()),
  };
  await server.restart();
  return server;
}
