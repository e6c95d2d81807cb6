import { readFileSync } from 'node:fs';
import { type Document, LineCounter, parseAllDocuments, visit } from 'yaml';
import { ElasticJobError } from '../support/errors.js';
import { type Environment, fillPlaceholders } from './placeholders.js';
import { flatten, isPlainObject, type PlainObject, squash } from './plain-values.js';

export interface YamlConfiguration {
  /** The `elasticjob:` block of each document that applies, in order, with its placeholders filled in. */
  readonly blocks: PlainObject[];
  /** Everything in those documents, by dotted key, as written. */
  readonly properties: ReadonlyMap<string, unknown>;
}

export function readYaml(file: string, env: Environment): YamlConfiguration {
  const all = parseDocuments(file);
  if (!all.some((document) => blocksOf(document).length > 0)) throw fileError(file, 'it has no "elasticjob:" block');
  const documents = inActiveProfiles(all, env);
  const properties = new Map(documents.flatMap((document) => flatten(document)));
  const blocks = documents.flatMap(blocksOf).map((block) => {
    if (!isPlainObject(block)) throw fileError(file, '"elasticjob:" must hold options, indented on the lines below it');
    return fillPlaceholders(block, env, properties) as PlainObject;
  });
  return { blocks, properties };
}

function fileError(place: string, problem: string): ElasticJobError {
  return new ElasticJobError('INVALID_CONFIGURATION', `Cannot use the configuration in ${place}: ${problem}.`);
}

function readText(file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw fileError(file, code === 'ERR_ENCODING_INVALID_ENCODED_DATA' ? 'it is not UTF-8; save it as UTF-8' : message);
  }
}

function parseDocuments(file: string): PlainObject[] {
  // YAML counts a lone CR as a line break, but the parser does not.
  const source = readText(file).replaceAll(/\r\n?/g, '\n');
  refuseLookAlikes(file, source);
  const lineCounter = new LineCounter();
  // Every scalar stays text until the schema says otherwise, so that `010` and `1.10` keep their digits.
  // Errors are not made pretty, since that quotes lines, which may hold a password.
  const options = { schema: 'failsafe', customTags: ['null' as const], merge: true, prettyErrors: false, lineCounter };
  return parseAllDocuments(source, options)
    .map((document) => {
      const problem = firstProblem(document, source);
      if (problem) throw fileError(`${file}, line ${lineCounter.linePos(problem.offset).line}`, problem.message);
      return document.toJS({ maxAliasCount: 100_000 }) as unknown;
    })
    .filter(isPlainObject);
}

/** YAML takes these for part of a key, and so would move an option out of its block or blame something else. */
function refuseLookAlikes(file: string, source: string): void {
  const lookAlike = /^ *[\u00a0\u3000]\s*[a-z][\w.-]*:|^ *[a-z][\w.-]*(:[\u00a0\u3000]|：)/;
  const index = source.split('\n').findIndex((line) => lookAlike.test(line));
  if (index < 0) return;
  throw fileError(
    `${file}, line ${index + 1}`,
    'there is a no-break space, or a full-width space or colon, beside the key; type a plain one',
  );
}

function firstProblem(document: Document, source: string): { offset: number; message: string } | undefined {
  const problems = document.errors.map(({ pos, message }) => ({
    offset: pos[0],
    message: message.split(/: ?"/)[0] ?? '',
  }));
  visit(document, {
    Alias(_key, alias) {
      if (alias.resolve(document)) return;
      problems.push({ offset: alias.range?.[0] ?? 0, message: 'a value that starts with * names no anchor; quote it' });
    },
  });
  const [first] = problems.sort((a, b) => a.offset - b.offset);
  if (!first) return undefined;
  const [line = ''] = source.slice(source.lastIndexOf('\n', first.offset) + 1).split('\n', 1);
  const starredCron = /cron\s*:\s*\*/i.test(line);
  return starredCron
    ? { ...first, message: 'YAML reads a cron that starts with * as an alias; put it in quotes' }
    : first;
}

/** Spring allows `elasticjob.reg-center.namespace: x` at the top as well. */
function blocksOf(document: PlainObject): unknown[] {
  const dotted: [string, unknown][] = [];
  const nested: unknown[] = [];
  for (const [key, value] of Object.entries(document)) {
    const [root = '', ...rest] = key.split('.');
    if (squash(root) !== 'elasticjob') continue;
    if (rest.length > 0) dotted.push([rest.join('.'), value]);
    else nested.push(value ?? {});
  }
  return dotted.length > 0 ? [...nested, Object.fromEntries(dotted)] : nested;
}

/** A document for a Spring profile must not apply elsewhere: it may well point at production. */
function inActiveProfiles(documents: PlainObject[], env: Environment): PlainObject[] {
  const listAt = (document: PlainObject, ...keys: string[]): string[] =>
    flatten(document)
      .filter(([key]) => keys.map(squash).includes(squash(key)))
      .flatMap(([, value]) => String(fillPlaceholders(value ?? '', env)).split(/[,|]/))
      .map((profile) => profile.trim())
      .filter(Boolean);
  const named = env.SPRING_PROFILES_ACTIVE
    ? env.SPRING_PROFILES_ACTIVE.split(',').map((profile) => profile.trim())
    : documents.flatMap((document) => listAt(document, 'spring.profiles.active'));
  const active = named.length > 0 ? named : ['default'];
  const holds = (term: string): boolean => term.startsWith('!') !== active.includes(term.replace(/^!\s*/, ''));
  return documents.filter((document) => {
    const conditions = listAt(document, 'spring.config.activate.on-profile', 'spring.profiles');
    return conditions.length === 0 || conditions.some((condition) => condition.split(/\s*&\s*/).every(holds));
  });
}
