import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { installJava } from './install-java.js';

const QUICK_START = ['-Xmx256m', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData'];

export interface JavaRegistry {
  readonly serverLists: string;
  readonly namespace: string;
  readonly digest?: string;
  readonly sessionTimeoutMilliseconds?: number;
}

/** The keys of Java's `config` node. */
export type JavaJobConfig = { jobName: string; shardingTotalCount: number } & Record<string, unknown>;

export interface JavaJobOptions {
  /** `SCRIPT` or `HTTP`. Default: a job that only reports its runs. */
  readonly type?: string;
  /** Its runs last until `release()`. */
  readonly hold?: true;
  readonly tracing?: { url: string; username: string; password?: string };
}

export interface JavaRun {
  readonly context: { jobName: string; shardingItem: number; shardingParameter?: string; jobParameter: string };
  readonly start: number;
  end?: number;
}

type Message =
  | { event: 'start' | 'end'; time: number; context: JavaRun['context'] }
  | { event?: undefined; result?: unknown; error?: string };

/** One JVM with the released Java ElasticJob in it. It ends when this process does. */
export class JavaProcess {
  readonly runs: JavaRun[] = [];
  /** The end of its log. */
  log = '';
  private readonly replies: { resolve(result: unknown): void; reject(error: Error): void }[] = [];
  private readonly exited: Promise<void>;

  private constructor(private readonly child: ChildProcessWithoutNullStreams) {
    createInterface({ input: child.stdout }).on('line', (line) => this.receive(JSON.parse(line) as Message));
    child.stderr.on('data', (chunk: Buffer) => (this.log = (this.log + chunk.toString()).slice(-8000)));
    child.stdin.on('error', () => undefined);
    this.exited = new Promise((resolve) => {
      child.once('close', () => {
        for (const reply of this.replies.splice(0)) reply.reject(new Error(`Java has ended.\n${this.log}`));
        resolve();
      });
    });
  }

  /** A benchmark passes JVM flags of its own, since the default ones trade speed for a quick start. */
  static async start(flags: readonly string[] = QUICK_START): Promise<JavaProcess> {
    const properties = ['-Dfile.encoding=UTF-8', '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn'];
    const env = { ...process.env, LC_ALL: 'C.UTF-8' };
    return new JavaProcess(spawn('java', [...flags, ...properties, '-cp', await installJava(), 'Fixture'], { env }));
  }

  /** Shuts down the jobs of the connection before. */
  connect(registry: JavaRegistry): Promise<void> {
    return this.ask('connect', { sessionTimeoutMilliseconds: 30_000, ...registry });
  }

  /** With the defaults of Java's programming interface. Without a cron it is a one-off job. */
  schedule(config: JavaJobConfig, options: JavaJobOptions = {}): Promise<void> {
    const defaults = { monitorExecution: true, misfire: true, reconcileIntervalMinutes: 10 };
    return this.ask('schedule', { config: { ...defaults, ...config }, ...options });
  }

  shutdown(job: string): Promise<void> {
    return this.ask('shutdown', { job });
  }

  release(): Promise<void> {
    return this.ask('release');
  }

  /** A method of the lifecycle API, such as `jobs.trigger`, `shards.disable` or `servers.getAllServersBriefInfo`. */
  call<Result>(method: string, ...given: unknown[]): Promise<Result> {
    return this.ask('call', { method, arguments: given });
  }

  runsOf(jobName: string): JavaRun[] {
    return this.runs.filter(({ context }) => context.jobName === jobName);
  }

  /** Any command of Fixture.java or Tools.java. */
  ask<Result>(command: string, fields: object = {}): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.replies.push({ resolve, reject });
      this.child.stdin.write(`${JSON.stringify({ command, ...fields })}\n`);
    });
  }

  /** Exits as on SIGTERM, through Java's shutdown hooks. */
  stop(): Promise<void> {
    this.child.stdin.end();
    return this.exited;
  }

  kill(): Promise<void> {
    this.child.kill('SIGKILL');
    return this.exited;
  }

  private receive(message: Message): void {
    if (message.event === undefined) {
      const reply = this.replies.shift()!;
      if (message.error === undefined) reply.resolve(message.result);
      else reply.reject(new Error(message.error));
      return;
    }
    const { context, time } = message;
    const isSameShard = (run: JavaRun): boolean =>
      run.context.jobName === context.jobName && run.context.shardingItem === context.shardingItem;
    if (message.event === 'start') this.runs.push({ context, start: time });
    else this.runs.findLast(isSameShard)!.end = time;
  }
}
