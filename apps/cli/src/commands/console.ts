import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { type StandaloneConsoleOptions, startConsole } from '../../../../libs/console/src/standalone.js';
import type { ElasticJobModuleOptions } from '../../../../libs/elasticjob/src/config/module-options.js';
import { resolvePlaceholders } from '../../../../libs/elasticjob/src/config/placeholders.js';
import { isPlainObject } from '../../../../libs/elasticjob/src/config/plain-values.js';
import { describeError } from '../../../../libs/elasticjob/src/support/describe-error.js';
import { ElasticJobError } from '../../../../libs/elasticjob/src/support/errors.js';
import type { GlobalOptions } from '../arguments.js';
import { findConfiguration, noServers } from '../configuration.js';
import { print, quietLogger, remark } from '../output/print.js';

interface ConsoleFlags extends GlobalOptions {
  readonly port?: number;
  readonly host?: string;
  readonly consoleConfig?: string;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly metrics?: boolean;
}

function read<Value>(file: string, interpret: (text: string) => Value): Value {
  try {
    return interpret(readFileSync(file, 'utf8'));
  } catch (cause) {
    throw new ElasticJobError('INVALID_CONFIGURATION', `Cannot use ${file}: ${describeError(cause).message}`, {
      cause,
    });
  }
}

function parseConsoleOptions(text: string): StandaloneConsoleOptions {
  // A pretty error quotes the line, which may hold a secret.
  const options: unknown = parse(text, { prettyErrors: false, merge: true });
  if (!isPlainObject(options)) throw new Error('expected keys such as users, tokens and clusters');
  // The module fills in the placeholders of its own options.
  const { clusters, ...own } = options;
  return { ...(resolvePlaceholders(own, process.env) as object), clusters } as StandaloneConsoleOptions;
}

function readTls({ tlsCert, tlsKey }: ConsoleFlags): StandaloneConsoleOptions['tls'] {
  if (tlsCert && tlsKey) return { cert: read(tlsCert, String), key: read(tlsKey, String) };
  if (tlsCert || tlsKey) throw new ElasticJobError('INVALID_ARGUMENT', 'Give both --tls-cert and --tls-key.');
}

/** One cluster for each namespace that the flags, the YAML or the environment name. */
function namedClusters(flags: ConsoleFlags): [string, ElasticJobModuleOptions][] {
  return (flags.namespace?.split(',') ?? [undefined]).flatMap((namespace) => {
    const options = findConfiguration({ ...flags, namespace: namespace?.trim() });
    return options ? [[options.regCenter?.namespace ?? 'default', options]] : [];
  });
}

export async function serveConsole(flags: ConsoleFlags): Promise<void> {
  const configured = flags.consoleConfig ? read(flags.consoleConfig, parseConsoleOptions) : {};
  const clusters = [...namedClusters(flags), ...Object.entries(configured.clusters ?? {})];
  if (clusters.length === 0) throw noServers();
  const withMetrics = (options: ElasticJobModuleOptions): ElasticJobModuleOptions =>
    flags.metrics ? { ...options, metrics: { ...options.metrics, prometheus: true } } : options;

  const running = await startConsole({
    ...configured,
    port: flags.port ?? configured.port,
    host: flags.host ?? configured.host,
    tls: readTls(flags) ?? configured.tls,
    clusters: Object.fromEntries(clusters.map(([name, options]) => [name, withMetrics(options)])),
    logger: { ...quietLogger, log: remark },
  });
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  const { url, loginUrl } = running;
  print(flags, { url, loginUrl }, () =>
    loginUrl ? `Open this link to log in: ${loginUrl}` : `The console is at ${url}`,
  );
  await stopped;
  await running.close();
}
