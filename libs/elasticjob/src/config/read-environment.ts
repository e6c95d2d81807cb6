import { ElasticJobError } from '../support/errors.js';
import { jobOptionsSchema } from './job-schema.js';
import { moduleOptionsSchema } from './module-schema.js';
import { nearest } from './nearest.js';
import type { Environment } from './placeholders.js';
import { deepMerge, isPlainObject, type PlainObject, squash } from './plain-values.js';
import { elementOf, findOption, formsOf, optionsOf, type Schema, valueOf } from './schema-forms.js';

const PREFIX = 'ELASTICJOB_';

/** Kubernetes sets these in every pod for a service whose name begins with `elasticjob`. */
const SERVICE_LINK = /_SERVICE_(HOST|PORT)(_|$)|_PORT_\d+_(TCP|UDP|SCTP)(_|$)/;
const SERVICE_ADDRESS = /^(tcp|udp|sctp):\/\//;
/** The console and the command line read their own. */
const OTHER_TOOLS = /^ELASTICJOB_(CONSOLE_|CONFIG$)/;

/** The props whose capitals a variable's name cannot show. */
const CAMEL_CASE_PROPS = [
  'email.useSsl',
  ...['wechat', 'dingtalk', 'webhook'].flatMap((channel) => [
    `${channel}.connectTimeoutMilliseconds`,
    `${channel}.readTimeoutMilliseconds`,
  ]),
];

/** The options that ELASTICJOB_* variables give. Names of jobs, props and labels follow their spelling in `known`. */
export function readEnvironment(env: Environment, known: PlainObject): { options: PlainObject; notices: string[] } {
  let options: PlainObject = {};
  const notices: string[] = [];
  for (const [variable, value] of Object.entries(env)) {
    if (!variable.startsWith(PREFIX) || value === undefined) continue;
    if (OTHER_TOOLS.test(variable) || SERVICE_LINK.test(variable) || SERVICE_ADDRESS.test(value)) continue;
    const words = variable.slice(PREFIX.length).toLowerCase().split('_').filter(Boolean);
    const path = findPath(moduleOptionsSchema, words, known);
    if (path) {
      // A variable is data, as a password may be: nothing in it is a placeholder.
      const nested = path.reduceRight<unknown>((inner, key) => ({ [key]: inner }), value.replaceAll('${', '\\${'));
      options = deepMerge(options, nested) as PlainObject;
    } else if (words[0] === 'jobs' || words[0] === 'defaults') {
      throw unknownJobOption(variable, words.slice(1));
    } else {
      notices.push(`The variable ${variable} names no option, so only a placeholder can use it.`);
    }
  }
  return { options, notices };
}

/** Underscores separate both words and levels, so only the schema can tell where a key ends. */
function findPath(schema: Schema, words: string[], known: unknown): string[] | undefined {
  const options = optionsOf(schema);
  if (words.length === 0) return isSection(schema) ? undefined : [];

  const knownKeys = isPlainObject(known) ? Object.keys(known) : [];
  const [valueSchema, element] = [valueOf(schema), elementOf(schema)];
  if (valueSchema && optionsOf(valueSchema).size === 0) {
    return [sameSpelling([...knownKeys, ...CAMEL_CASE_PROPS], words) ?? words.join('.')];
  }

  for (let length = 1; length <= words.length; length++) {
    const head = words.slice(0, length);
    const isIndex = element && length === 1 && /^\d+$/.test(head.join(''));
    const name = valueSchema && (sameSpelling(knownKeys, head) ?? head.join('_'));
    const key = isIndex ? head.join('') : (name ?? findOption(options, head.join('')));
    const child = isIndex ? element : (valueSchema ?? options.get(key ?? ''));
    if (key === undefined || !child) continue;
    const rest = findPath(child, words.slice(length), isPlainObject(known) ? known[key] : undefined);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

function isSection(schema: Schema): boolean {
  return formsOf(schema).every((form) => form._zod.def.type === 'object');
}

function sameSpelling(keys: readonly string[], words: string[]): string | undefined {
  const spelled = squash(words.join(''));
  return keys.find((key) => squash(key) === spelled);
}

function unknownJobOption(variable: string, words: string[]): ElasticJobError {
  const known = Object.keys(jobOptionsSchema.shape);
  const endings = [3, 2, 1].map((length) => words.slice(-length).join(''));
  const suggestion = endings.map((ending) => nearest(ending, known)).find(Boolean);
  const spelled = suggestion?.replace(/[A-Z]/g, '_$&').toUpperCase();
  return new ElasticJobError(
    'INVALID_CONFIGURATION',
    `The variable ${variable} does not end in a job option. ${spelled ? `Did you mean _${spelled}? ` : ''}` +
      'The form is ELASTICJOB_JOBS_<NAME>_<OPTION> or ELASTICJOB_DEFAULTS_<OPTION>.',
  );
}
