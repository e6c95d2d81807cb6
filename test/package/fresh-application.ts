import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../support/servers/programs.js';

type Variables = Record<string, string>;

const ADDON = 'node_modules/zookeeper/build/Release/zookeeper.node';

/** An application outside the checkout, which knows the package only as npm installs it. */
export class FreshApplication {
  constructor(
    readonly folder: string,
    private readonly nest: number,
    readonly type: 'commonjs' | 'module',
  ) {}

  /** Compiling ZooKeeper's addon takes a minute, so `borrowAddon` takes the checkout's. */
  async install(source: string, { borrowAddon }: { borrowAddon: boolean }): Promise<void> {
    cpSync('test/package/application', this.folder, { recursive: true });
    const nest = `^${this.nest}`;
    const manifest = {
      name: 'application',
      private: true,
      type: this.type,
      dependencies: { '@nestjs/common': nest, '@nestjs/core': nest, '@nestjs/platform-express': nest },
      devDependencies: { '@types/node': '^20', jest: '^30', typescript: this.nest === 11 ? '^5.9' : '~6.0' },
      jest: { roots: ['dist'], transform: {} },
    };
    writeFileSync(join(this.folder, 'package.json'), JSON.stringify(manifest));
    await this.run('npm', ['install', '--prefer-offline', '--no-audit', `--ignore-scripts=${borrowAddon}`, source]);
    // Where the driver comes prebuilt, there is nothing to borrow.
    if (borrowAddon && existsSync(ADDON)) cpSync(ADDON, join(this.folder, ADDON));
  }

  /** Resolves to what the program printed, and rejects with it if the program fails. */
  async run(program: string, args: string[], variables: Variables = {}): Promise<string> {
    const { stdout, stderr } = await run(program, args, this.options(variables)).catch(
      (error: Error & { stdout: string }) => Promise.reject(new Error(error.message + error.stdout)),
    );
    return stdout + stderr;
  }

  npx(args: string[], variables?: Variables): Promise<string> {
    return this.run('npx', ['--no', '--', ...args], variables);
  }

  start(variables: Variables): RunningApplication {
    return new RunningApplication(spawn(process.execPath, ['dist/main.js'], this.options(variables)));
  }

  private options(variables: Variables): { cwd: string; env: NodeJS.ProcessEnv } {
    return { cwd: this.folder, env: { ...process.env, NO_COLOR: '1', ...variables } };
  }
}

class RunningApplication {
  private output = '';
  private readonly closed: Promise<unknown>;

  constructor(private readonly child: ChildProcess) {
    this.closed = once(child, 'close');
    for (const stream of [child.stdout!, child.stderr!]) {
      stream.on('data', (chunk: Buffer) => {
        this.output += chunk.toString();
        child.emit('output');
      });
    }
  }

  async printed(pattern: RegExp): Promise<RegExpExecArray> {
    for (;;) {
      const match = pattern.exec(this.output);
      if (match) return match;
      const ended = await Promise.race([once(this.child, 'output').then(() => false), this.closed]);
      if (ended) throw new Error(`The application ended without printing ${pattern}:\n${this.output}`);
    }
  }

  async stop(): Promise<void> {
    this.child.kill();
    await this.closed;
  }
}
