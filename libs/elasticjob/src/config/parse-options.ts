import type { z } from 'zod';
import { ElasticJobError } from '../support/errors.js';
import { isLocalProp } from './local-props.js';
import { nearest } from './nearest.js';
import type { PlainObject } from './plain-values.js';
import { relax } from './relax.js';
import { elementOf, optionsOf, type Schema, valueOf } from './schema-forms.js';

/** Whose options are being read. */
export interface Subject {
  /** Unset: the module's. */
  readonly job?: string;
  readonly code: 'INVALID_CONFIGURATION' | 'INVALID_ARGUMENT';
}

type Issue = z.core.$ZodIssue;

const MOST_PROBLEMS_SHOWN = 5;
/** Beside credentials themselves, these may have one inside. */
const MAY_HOLD_SECRET = /url|uri|webhook|header|props|dataSource|connectionString/i;

/** Relaxes and validates options. Throws one error that names each option at fault, its value and what is accepted. */
export function parseOptions<Output>(schema: z.ZodType<Output>, raw: unknown, subject: Subject): Output {
  const input = relax(schema, raw);
  const result = schema.safeParse(input);
  if (result.success) return result.data;

  // An unknown key comes first: it is often why another is missing.
  const issues = result.error.issues
    .flatMap(narrow)
    .sort((a, b) => Number(b.code === 'unrecognized_keys') - Number(a.code === 'unrecognized_keys'));
  const lines = issues.slice(0, MOST_PROBLEMS_SHOWN).map((issue) => describe(issue, schema, input, subject));
  const pastLimit = issues.some(({ code, path }) => code === 'too_big' && path[0] === 'shardingTotalCount');
  throw new ElasticJobError(codeFor(subject, pastLimit), lines.join('\n'));
}

export function refusal(subject: Subject, problem: string, { pastLimit = false } = {}): ElasticJobError {
  return new ElasticJobError(codeFor(subject, pastLimit), `${title(subject.job)}: ${problem}`);
}

function codeFor({ code }: Subject, pastLimit: boolean): Subject['code'] | 'LIMIT_EXCEEDED' {
  return pastLimit && code === 'INVALID_ARGUMENT' ? 'LIMIT_EXCEEDED' : code;
}

function title(job: string | undefined): string {
  return job === undefined ? 'ElasticJob options' : `Job ${JSON.stringify(job)}`;
}

/** Of a union's alternatives, reports on the one that has the right type. */
function narrow(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const meant = issue.errors.find((issues) =>
    issues.every(({ code, path }) => path.length > 0 || code === 'unrecognized_keys'),
  );
  return meant?.flatMap((each) => narrow({ ...each, path: [...issue.path, ...each.path] })) ?? [issue];
}

function describe(issue: Issue, schema: Schema, input: unknown, subject: Subject): string {
  const fullPath = issue.path.map(String);
  const inJobs = subject.job === undefined && fullPath[0] === 'jobs' && fullPath.length > 1;
  const path = inJobs ? fullPath.slice(2) : fullPath;
  const heading = title(inJobs ? fullPath[1] : subject.job);
  const known = [...optionsOf(fullPath.reduce(childSchema, schema)).keys()];

  if (issue.code === 'unrecognized_keys') {
    const problems = issue.keys.slice(0, MOST_PROBLEMS_SHOWN).map((key) => {
      const suggestion = nearest(key, known);
      const advice = suggestion ? `Did you mean "${suggestion}"?` : `The options are ${known.join(', ')}.`;
      return `unknown option ${JSON.stringify([...path, key.slice(0, 100)].join('.'))}. ${advice}`;
    });
    return `${heading}: ${problems.join(' Also, ')}`;
  }

  const value = fullPath.reduce((parent, key) => (parent as PlainObject | undefined)?.[key], input);
  const option = path.join('.') || 'the options';
  const notSection = issue.code === 'invalid_type' && issue.expected === 'object';
  const message = notSection ? `expected keys such as ${known.slice(0, 4).join(', ')}` : issue.message;
  const reason = message.replace(/^Invalid (input|option): /, '').replace(/\.$/, '');
  if (value === undefined) return `${heading}: ${option} is missing: ${reason}.`;
  const secret = path.some((key) => isLocalProp(key) || MAY_HOLD_SECRET.test(key));
  const shown = secret ? undefined : show(value);
  return `${heading}: ${option} ${shown === undefined ? 'is not valid' : `cannot be ${shown}`}: ${reason}.`;
}

function childSchema(parent: Schema, key: string): Schema {
  return optionsOf(parent).get(key) ?? valueOf(parent) ?? elementOf(parent) ?? parent;
}

/** An object may have a secret anywhere inside, so only simple values are shown. */
function show(value: unknown): string | undefined {
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (typeof value !== 'string' || /:\/\/|:[^\s@]*@/.test(value.slice(0, 1000))) return undefined;
  return JSON.stringify(value.length > 120 ? `${value.slice(0, 120)}…` : value);
}
