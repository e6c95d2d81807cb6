import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { packageFile } from '../../libs/elasticjob/src/support/package-file.js';

/** A running copy of fixtures/application.ts. */
export class Application {
  readonly child;
  readonly exit;
  readonly lines = [];
  private readonly reader;
  private errors = '';

  constructor(setup: object, env: object = {}) {
    this.child = fork(packageFile('esm/test/nest/fixtures/application.js'), [JSON.stringify(setup)], {
      silent: true,
      execArgv: [],
      env: { ...process.env, ...env },
    });
    this.exit = once(this.child, 'exit').then(([code, signal]) => signal ?? code);
    this.child.stderr.on('data', (chunk) => (this.errors += chunk));
    this.reader = createInterface({ input: this.child.stdout }).on('line', (line) => {
      if (line.startsWith('{')) this.lines.push(JSON.parse(line));
    });
  }

  all(event: string) {
    return this.lines.filter((line) => line.event === event);
  }

  /** The first such line, past or future. */
  seen(event: string, matches = (_line) => true) {
    return new Promise((resolve, reject) => {
      const look = () => {
        const line = this.all(event).find(matches);
        if (!line) return;
        this.reader.off('line', look);
        resolve(line);
      };
      this.reader
        .on('line', look)
        .on('close', () => reject(new Error(`No "${event}" in ${JSON.stringify(this.lines)} ${this.errors}`)));
      look();
    });
  }

  /** Calls a method of its `ElasticJobService`, or `close`. */
  call(call: string, ...args: unknown[]) {
    this.child.send({ call, args });
  }

  kill() {
    this.child.kill('SIGKILL');
    return this.exit;
  }
}
