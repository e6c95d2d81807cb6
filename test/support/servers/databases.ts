import { chownSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type ContainerSpec, startContainer } from './containers.js';
import { freePort, LOOPBACK } from './ports.js';
import { dockerAnswers, findProgram, isRoot, locate, run } from './programs.js';
import { scratchFolder, ServerProcess } from './server-process.js';

export interface DatabaseServer {
  /** Names an empty database and a user who may do anything. */
  readonly url: string;
  readonly port: number;
  stop(): Promise<void>;
}

interface Recipe {
  readonly name: string;
  readonly url: (address: string) => string;
  readonly container: ContainerSpec;
  readonly launch: (folder: string, port: number) => Promise<ServerProcess>;
}

async function start(recipe: Recipe): Promise<DatabaseServer> {
  if (await dockerAnswers()) {
    const { container, port } = await startContainer(recipe.container);
    return { url: recipe.url(`${LOOPBACK}:${port}`), port, stop: async () => void (await container.stop()) };
  }
  const folder = scratchFolder(recipe.name);
  const port = await freePort();
  const server = await recipe.launch(folder.path, port);
  await server.waitUntil((log) => recipe.container.readyLog.test(log));
  const stop = (): Promise<void> => server.kill().then(() => folder.remove());
  return { url: recipe.url(`${LOOPBACK}:${port}`), port, stop };
}

export function startRedis(): Promise<DatabaseServer> {
  return start({
    name: 'redis',
    url: (address) => `redis://${address}`,
    container: { image: 'redis:7-alpine', port: 6379, readyLog: /Ready to accept connections/ },
    async launch(cwd, port) {
      const redis = await locate('redis-server', () => findProgram('redis-server'));
      return new ServerProcess(redis, ['--bind', LOOPBACK, '--port', `${port}`, '--save', ''], { cwd });
    },
  });
}

/** MySQL in a container; otherwise MariaDB, which is what Debian has. */
export function startMySql(): Promise<DatabaseServer> {
  return start({
    name: 'mysql',
    url: (address) => `mysql://root@${address}/test`,
    container: {
      image: 'mysql:8.4',
      port: 3306,
      // The image first runs a server on port 0 to set itself up.
      readyLog: /Version: .* port: [1-9]/,
      environment: { MYSQL_ALLOW_EMPTY_PASSWORD: 'yes', MYSQL_DATABASE: 'test' },
    },
    async launch(cwd, port) {
      const server = await locate('mariadb-server', () => findProgram('mariadbd'));
      // A server that starts deletes the temporary tables that it finds, so each needs a tmpdir of its own.
      const common = ['--no-defaults', `--datadir=${cwd}/data`, `--tmpdir=${cwd}`, '--innodb-log-file-size=8M'];
      common.push('--innodb-flush-log-at-trx-commit=0', '--debug-no-sync', ...(isRoot ? ['--user=root'] : []));
      await run(findProgram('mariadb-install-db')!, [...common, '--auth-root-authentication-method=normal'], { cwd });
      mkdirSync(join(cwd, 'data/test'), { recursive: true });
      const network = [`--bind-address=${LOOPBACK}`, `--port=${port}`, `--socket=${cwd}/socket`];
      return new ServerProcess(server, [...common, ...network], { cwd });
    },
  });
}

/** With `durable`, a local server syncs each commit to disk. */
export function startPostgres({ durable = false } = {}): Promise<DatabaseServer> {
  return start({
    name: 'postgres',
    url: (address) => `postgres://postgres@${address}/postgres`,
    container: {
      image: 'postgres:16-alpine',
      port: 5432,
      readyLog: /ready to accept connections/,
      readyLogTimes: 2,
      environment: { POSTGRES_HOST_AUTH_METHOD: 'trust' },
    },
    async launch(cwd, port) {
      const initdb = await locate('postgresql', () => findProgram('initdb', debianPostgresFolders()));
      // PostgreSQL refuses to run as root.
      const nobody = isRoot ? { uid: 65_534, gid: 65_534 } : undefined;
      if (nobody) chownSync(cwd, nobody.uid, nobody.gid);
      const setUp = '-D data -U postgres -A trust -E UTF8 --no-locale --no-sync';
      await run(initdb, setUp.split(' '), { cwd, ...nobody });
      const args = ['-D', 'data', '-h', LOOPBACK, '-p', `${port}`, '-k', '', ...(durable ? [] : ['-F'])];
      // SIGKILL would leak its shared memory.
      return new ServerProcess(join(dirname(initdb), 'postgres'), args, { cwd, ...nobody, signal: 'QUIT' });
    },
  });
}

function debianPostgresFolders(): string[] {
  const versions = '/usr/lib/postgresql';
  return existsSync(versions) ? readdirSync(versions).map((version) => join(versions, version, 'bin')) : [];
}
