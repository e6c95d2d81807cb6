import { ElasticJobError } from '../support/errors.js';
import { isPlainObject } from './plain-values.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** `${NAME}` or `${NAME:default}`, whose default may hold further braces. `\${` is an escape. */
const PLACEHOLDER = /(?<!\\)\$\{([\w.-]+)(?::((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*))?\}/g;

/** Fills in Spring's placeholders throughout the options, for the last time. */
export function resolvePlaceholders(options: unknown, env: Environment): unknown {
  return mapText(fillPlaceholders(options, env), [], (text) => text.replaceAll('\\${', '${'));
}

/**
 * Fills in placeholders from the environment, or else from `properties`, the other keys of the same file.
 * What is meant literally stays escaped, since the module goes over loaded options once more.
 */
export function fillPlaceholders(
  options: unknown,
  env: Environment,
  properties: ReadonlyMap<string, unknown> = new Map(),
): unknown {
  const fill = (text: string, path: string[], within: string[]): string =>
    text.replace(PLACEHOLDER, (_match, name: string, fallback: string | undefined) => {
      const variable = env[name] ?? env[name.toUpperCase().replace(/[.-]/g, '_')];
      if (typeof variable === 'string') return variable.replaceAll('${', '\\${');
      const property = within.includes(name) ? undefined : properties.get(name);
      const value = typeof property === 'string' ? property : fallback;
      if (value !== undefined) return fill(value, path, [...within, name]);
      throw new ElasticJobError(
        'INVALID_CONFIGURATION',
        `ElasticJob options: ${path.join('.')} refers to \${${name}}, which is not set. ` +
          `Set it, give a default as in \${${name}:value}, or write \\\${${name}} to keep the text.`,
      );
    });
  return mapText(options, [], (text, path) => fill(text, path, []));
}

/** Copies only what changes, so that an object given as a handler stays the same object. */
function mapText(value: unknown, path: string[], change: (text: string, path: string[]) => string): unknown {
  if (typeof value === 'string') return change(value, path);
  if (!Array.isArray(value) && !isPlainObject(value)) return value;
  const before = Object.entries(value);
  const after = before.map(([key, inner]) => [key, mapText(inner, [...path, key], change)] as const);
  if (after.every(([, inner], index) => Object.is(inner, before[index]?.[1]))) return value;
  return Array.isArray(value) ? after.map(([, inner]) => inner) : Object.fromEntries(after);
}
