import { nearest } from '../config/nearest.js';
import { ElasticJobError } from '../support/errors.js';

const TRIGGER = ['parameter', 'items', 'idempotencyKey'];

const KNOWN_OPTIONS = {
  trigger: [...TRIGGER, 'scheduledTime'],
  backfill: [...TRIGGER, 'from', 'to', 'dryRun'],
  cancel: ['items', 'requestId'],
  pause: ['items'],
  resume: ['items'],
  pauseInstance: ['job'],
  resumeInstance: ['job'],
  update: ['revision', 'dryRun'],
} satisfies Record<string, string[]>;

export function checkNames(operation: string, names: readonly string[], known: readonly string[]): void {
  const unknown = names.findIndex((name) => !known.includes(name));
  if (unknown < 0) return;
  const name = String(names[unknown]).slice(0, 100);
  const suggestion = nearest(name, known);
  const hint = suggestion ? `Did you mean "${suggestion}"?` : `It takes ${known.join(', ')}.`;
  throw new ElasticJobError('INVALID_ARGUMENT', `${operation} has no option "${name}". ${hint}`);
}

/** An option that is left out widens an operation, so a mistyped one must not pass for that. */
export function checkOptions(operation: keyof typeof KNOWN_OPTIONS, options: unknown): void {
  const known = KNOWN_OPTIONS[operation];
  if (typeof options !== 'object' || options === null || Array.isArray(options))
    throw new ElasticJobError(
      'INVALID_ARGUMENT',
      `${operation} takes its options as an object: { ${known.join(', ')} }.`,
    );
  checkNames(operation, Object.keys(options), known);
}
