// Only describes the commands. Each one's code loads when it runs, which keeps `--help` and `next` quick.
import { readFileSync } from 'node:fs';
import { Command, Option } from 'commander';
import { LIMITS } from '../../../libs/elasticjob/src/support/limits.js';
import { packageFile } from '../../../libs/elasticjob/src/support/package-file.js';
import { instant, itemList, wholeNumber } from './arguments.js';
import { EXIT_HELP } from './exit-codes.js';

/** Takes the options and then the arguments, and resolves to the exit code if it is not 0. */
type Run = (options: never, ...operands: never[]) => Promise<number | void> | void;

const JOB_STATUSES = ['unhealthy', 'unreadable', 'overdue', 'no-instances', 'failing', 'paused', 'running', 'ok'];
const RUN_STATUSES = ['running', 'succeeded', 'failed', 'timed-out', 'cancelled', 'skipped', 'missed', 'lost'];

const items = (): Option => new Option('-i, --items <shards>', 'only these shards, such as 0,2-5').argParser(itemList);

const firingOptions = (command: Command): Command =>
  command
    .option('-p, --parameter <text>', 'replaces the job parameter')
    .addOption(items())
    .option('--idempotency-key <key>', 'a second request with this key joins the first')
    .option('-w, --wait', 'wait for every shard, and exit with 1 unless all succeed')
    .addOption(
      new Option('--timeout <seconds>', 'wait, but no longer than this')
        .argParser(wholeNumber(1, 2_000_000))
        .implies({ wait: true }),
    );

export function createProgram(): Command {
  const { version } = JSON.parse(readFileSync(packageFile('../package.json'), 'utf8')) as { version: string };
  const program = new Command('elasticjob')
    .description('See and steer the jobs of an ElasticJob namespace.')
    .version(version)
    .addOption(new Option('-c, --config <file>', "the application's YAML file").env('ELASTICJOB_CONFIG'))
    .option('-s, --server-lists <servers>', 'ZooKeeper, as host:port,host:port')
    .option('-n, --namespace <name>', 'the namespace; the console takes several, separated by commas')
    .option('-e, --environment <name>', "the namespace's environment stamp, if it has one")
    .option('--json', 'print JSON')
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', EXIT_HELP)
    .exitOverride();

  const command = (usage: string, description: string, load: () => Promise<Run>): Command =>
    program
      .command(usage)
      .description(description)
      .action(async function () {
        const run = await load();
        process.exitCode = (await run(this.optsWithGlobals<never>(), ...(this.processedArgs as never[]))) ?? 0;
      });

  command('jobs [search]', 'list the jobs', async () => (await import('./commands/jobs.js')).jobs).addOption(
    new Option('--status <status>', 'only jobs in this state').choices(JOB_STATUSES),
  );
  command(
    'status [job]',
    "show a job's shards, or the instances and what needs attention",
    async () => (await import('./commands/status.js')).status,
  ).option('--check', 'exit with 1 if something needs attention');

  const firing = (): Promise<typeof import('./commands/firing.js')> => import('./commands/firing.js');
  firingOptions(command('trigger <job>', 'run a job now', async () => (await firing()).trigger)).option(
    '--scheduled-time <time>',
    'the time that the firing stands for',
    instant,
  );
  firingOptions(
    command('backfill <job>', 'run a job for each fire time in a range', async () => (await firing()).backfill),
  )
    .requiredOption('--from <time>', 'the start, such as 2027-01-01T00:00+08:00', instant)
    .requiredOption('--to <time>', 'the end, which is included', instant)
    .option('--dry-run', 'only list the fire times');

  const control = (): Promise<typeof import('./commands/control.js')> => import('./commands/control.js');
  for (const [name, description] of [
    ['pause', 'pause a job or some shards, or drain an instance'],
    ['resume', 'undo a pause'],
  ] as const) {
    command(`${name} [job]`, description, async () => (await control())[name])
      .addOption(items())
      .addOption(new Option('--instance <id>', 'an instance; with a job, only that job there').conflicts('items'));
  }
  command('cancel <job>', 'abort the runs in progress', async () => (await control()).cancel)
    .addOption(items())
    .option('--request <id>', 'withdraw this trigger instead');

  command('history [job]', 'list attempts, newest first', async () => (await import('./commands/history.js')).history)
    .addOption(new Option('--status <status>', 'only this outcome').choices(RUN_STATUSES))
    .option('--item <shard>', 'only this shard', wholeNumber(0, LIMITS.shards - 1))
    .option('--instance <id>', 'only on this instance')
    .option('--firing <id>', 'only this firing or trigger')
    .option('--from <time>', 'not before', instant)
    .option('--to <time>', 'before', instant)
    .option('--limit <rows>', 'how many', wholeNumber(1, 500), 20)
    .option('--cursor <cursor>', 'continue an earlier listing')
    .option('-v, --verbose', "also print each attempt's stack and log");
  command(
    'dump <job>',
    "print a job's ZooKeeper nodes, with secrets masked",
    async () => (await import('./commands/dump.js')).dump,
  );
  command(
    'next <cron-or-job>',
    'print the next fire times of a quoted cron expression, or of a job',
    async () => (await import('./commands/next.js')).next,
  )
    .option('-z, --time-zone <zone>', "such as Asia/Shanghai (for an expression; default: this machine's)")
    .option('--from <time>', 'start after this time', instant)
    .option('--count <times>', 'how many', wholeNumber(1, LIMITS.fireTimes), 5);

  command('console', 'serve the web console', async () => (await import('./commands/console.js')).serveConsole)
    .option('--port <port>', 'default: 8088; 0 picks a free one', wholeNumber(0, 65_535))
    .option('--host <address>', 'default: 127.0.0.1; any other needs users')
    .addOption(
      new Option('--console-config <file>', 'YAML with users, tokens, allowed hosts and further clusters').env(
        'ELASTICJOB_CONSOLE_CONFIG',
      ),
    )
    .option('--tls-cert <file>', 'serve HTTPS with this certificate chain, in PEM')
    .option('--tls-key <file>', "the certificate's key")
    .option('--metrics', 'serve Prometheus metrics at /metrics (needs prom-client)');

  const credentials = (): Promise<typeof import('./commands/credentials.js')> => import('./commands/credentials.js');
  command(
    'hash-password',
    "read a password and print a console user's passwordHash",
    async () => (await credentials()).printPasswordHash,
  );
  command('create-token', 'print a new API token and its tokenHash', async () => (await credentials()).printNewToken);
  return program;
}
