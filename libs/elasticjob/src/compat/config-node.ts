// The YAML of Java's `config` node. Java refuses a key that it does not know, so only its own are ever added.
import { Document, isMap, parseDocument, Scalar } from 'yaml';
import { z } from 'zod';
import { staysLocal } from '../config/local-props.js';
import { sameJson } from '../support/same-json.js';
import { unicodeEscape } from '../support/unicode-escape.js';

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const optionalText = scalar.nullish().transform((value) => value || undefined);
const text = scalar.nullish().transform((value) => value ?? '');
const integer = z.coerce.number().int();

/** With the values that Java gives to absent keys. */
const configSchema = z.object({
  jobName: scalar,
  cron: optionalText,
  timeZone: optionalText,
  shardingTotalCount: integer,
  shardingItemParameters: text,
  jobParameter: text,
  description: text,
  monitorExecution: z.boolean().default(false),
  failover: z.boolean().default(false),
  misfire: z.boolean().default(false),
  maxTimeDiffSeconds: integer.default(-1),
  reconcileIntervalMinutes: integer.default(0),
  jobShardingStrategyType: optionalText,
  props: z
    .record(z.string(), scalar)
    .default({})
    .transform((props) => Object.fromEntries(Object.entries(props).filter((prop) => !staysLocal(prop)))),
  disabled: z.boolean().default(false),
});

/** What both runtimes understand. A prop that holds a command, a target or a credential is never read. */
export type JavaConfig = z.output<typeof configSchema>;

/** Java's parser refuses these characters as they are, or takes them for the end of a line. */
const UNPRINTABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** Undefined unless the text is a mapping. Java's class tags are kept as they are. */
export function parseConfigDocument(data: string): Document | undefined {
  const document = parseDocument(data, { version: '1.1', logLevel: 'error' });
  return document.errors.length === 0 && isMap(document.contents) ? document : undefined;
}

function configOf(document: Document | undefined): JavaConfig | undefined {
  try {
    return configSchema.safeParse(document?.toJS()).data;
  } catch {
    // An alias without an anchor, or too many of them.
    return undefined;
  }
}

/** Undefined when Java could not read it either. */
export function decodeConfig(data: string | undefined): JavaConfig | undefined {
  return data ? configOf(parseConfigDocument(data)) : undefined;
}

/** Unquoted, Java would read `010` as 8 and `yes` as true. */
function quoted(value: string): Scalar<string> {
  return Object.assign(new Scalar(value), { type: Scalar.QUOTE_DOUBLE });
}

function setProps(document: Document, wanted: JavaConfig['props']): void {
  const stored = document.get('props');
  const props = isMap(stored) ? stored : document.createNode({});
  props.items = props.items.filter(({ key, value }) => staysLocal([String(key), String(value)]));
  for (const [key, value] of Object.entries(wanted)) props.set(quoted(key), quoted(value));
  if (props.items.length > 0) document.set('props', props);
  else document.delete('props');
}

/** The node's text with these values. Other keys, tagged elements and props that stay with Java are left alone. */
export function encodeConfig(values: Partial<JavaConfig>, over?: string): string {
  const stored = over ? parseConfigDocument(over) : undefined;
  const document = stored?.has('jobName') ? stored : new Document({}, { version: '1.1' });
  const before = configOf(document);
  for (const key of Object.keys(values) as (keyof JavaConfig)[]) {
    const value = values[key];
    if (before && sameJson(before[key], value)) continue;
    if (value === undefined) document.delete(key);
    else if (typeof value === 'object') setProps(document, value);
    else document.set(key, typeof value === 'string' ? quoted(value) : new Scalar(value));
  }
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true, directives: false })
    .replace(UNPRINTABLE, unicodeEscape);
}
