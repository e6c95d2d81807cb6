import { z } from 'zod';
import { BUILT_IN_STRATEGY_NAMES, builtInStrategyName } from '../cluster/strategies/strategy-names.js';
import { parseCron } from '../schedule/cron-expression.js';
import { CronCalendar } from '../schedule/cron-calendar.js';
import { parseDateRange, parseTimeRange, parseWeekdays } from '../schedule/pause-periods.js';
import { findTimeZone } from '../schedule/time-zone.js';
import { LIMITS } from '../support/limits.js';
import { flag, list, parsedBy, positiveNumber, text, textMap, wholeNumber, word } from './field-schemas.js';
import { parseItemParameters } from './item-parameters.js';
import { jobNameProblem } from './job-name.js';

type AnyClass = abstract new (...parameters: never[]) => unknown;

const TEN_YEARS = 3650 * 86_400_000;
const duration = (least: number): z.ZodNumber => wholeNumber(least, TEN_YEARS);

const providerClass = z.custom<AnyClass>((value) => typeof value === 'function', {
  error: 'expected a provider class (an import cycle can leave one undefined)',
});
const nameOrClass = (readName: (name: string) => string): z.ZodType<string | AnyClass> =>
  z
    .union([word, providerClass], { error: 'expected a name or a provider class' })
    .transform(parsedBy((given: string | AnyClass) => (typeof given === 'string' ? readName(given) : given)));

/** Text that is kept as written, once `check` has accepted it. */
const checkedBy = (check: (value: string) => unknown): z.ZodType<string, string> =>
  word.transform(
    parsedBy((value: string) => {
      check(value);
      return value;
    }),
  );

function normaliseCron(expression: string): string {
  const cron = parseCron(expression);
  if (new CronCalendar(cron).firstFrom(0) === undefined) {
    throw new Error('no date matches it. Leave cron out for a job that runs only when triggered');
  }
  return cron.text;
}

/** Java's package and outer class mean nothing here. */
const simpleClassName = (name: string): string => name.replace(/^.*[.$](?=.)/, '');

function normaliseStrategy(given: string): string {
  const name = simpleClassName(given);
  const builtIn = builtInStrategyName(name);
  // A name all in one case is meant as a built-in one. In mixed case it is a class, which only the application knows.
  if (builtIn === undefined && !(/[a-z]/.test(name) && /[A-Z]/.test(name))) {
    throw new Error(`expected one of ${BUILT_IN_STRATEGY_NAMES.join(', ')}, or the class name of a provider`);
  }
  return builtIn ?? name;
}

function checkParentName(name: string): void {
  const problem = jobNameProblem(name);
  if (problem) throw new Error(`expected a job's name, but ${problem}`);
}

const placementShape = { labels: textMap.optional(), preferredZones: list(word).optional() };

const pausePeriod = z
  .strictObject({
    dates: list(checkedBy(parseDateRange)),
    weekdays: list(checkedBy(parseWeekdays).transform((weekdays) => weekdays.toUpperCase())),
    times: list(checkedBy(parseTimeRange)),
  })
  .partial()
  .refine((period) => Object.values(period).some((part) => part.length > 0), 'expected dates, weekdays or times');

const share = 'expected a number from 0 to 1';

/** Every option is optional and has no default here: a layer says only what it changes. */
export const jobEditSchema = z
  .strictObject({
    cron: word.transform(parsedBy(normaliseCron)),
    fixedRateMilliseconds: duration(1),
    fixedDelayMilliseconds: duration(1),
    timeZone: checkedBy(findTimeZone),
    jitterMilliseconds: duration(0),
    pausePeriods: list(pausePeriod),
    disabled: flag,
    shardingTotalCount: wholeNumber(1, LIMITS.shards),
    shardingItemParameters: z
      .union([text, list(text), textMap], { error: 'expected text such as "0=A,1=B", a list, or values by item' })
      .transform(parsedBy(parseItemParameters)),
    jobParameter: text,
    description: text,
    props: textMap,
    strategy: word.transform(parsedBy(normaliseStrategy)),
    placement: z.strictObject(placementShape),
    shardPlacements: list(z.strictObject({ items: list(wholeNumber(0)), ...placementShape })),
    broadcast: flag,
    load: positiveNumber,
    priority: z.int({ error: 'expected a whole number' }),
    failover: flag,
    resumable: flag,
    misfire: z.union([flag, z.enum(['all', 'replace'])], { error: 'expected true, false, "all" or "replace"' }),
    misfireWindowMilliseconds: duration(1),
    timeoutMilliseconds: duration(1),
    warnAfterMilliseconds: duration(1),
    retry: z
      .strictObject({
        attempts: wholeNumber(1),
        backoffMilliseconds: duration(0),
        maxBackoffMilliseconds: duration(0),
        jitter: z.number({ error: share }).min(0, share).max(1, share),
      })
      .partial(),
    dependsOn: list(checkedBy(checkParentName)).transform((names) => [...new Set(names)]),
    layoutChangeTimeoutMilliseconds: duration(1),
    monitorExecution: flag,
    reconcileIntervalMinutes: z.int({ error: 'expected a whole number of minutes' }),
    maxTimeDiffSeconds: z.int({ error: 'expected a whole number of seconds, or -1' }),
  })
  .partial();

/** Options that name code, and so can come only from the application itself. */
export const codeOnlyShape = {
  name: text,
  overwrite: flag,
  listeners: list(providerClass),
  jobListenerTypes: list(word),
  jobErrorHandlerType: nameOrClass((name) => name),
  isolation: z.union(
    [z.enum(['process', 'none']), z.strictObject({ memoryLimitMegabytes: wholeNumber(16).optional() })],
    { error: 'expected "process", "none" or { memoryLimitMegabytes }' },
  ),
  elasticJobClass: nameOrClass(simpleClassName),
  elasticJobType: word,
};

const NO_THREADS = 'shards run concurrently on the event loop; instance.maxConcurrentShards limits how many';

/** Java's keys that are accepted and do nothing, each with the reason. */
export const IGNORED_JOB_OPTIONS = {
  jobBootstrapBeanName: 'run a one-off job with ElasticJobService.trigger()',
  jobExecutorThreadPoolSizeProviderType: NO_THREADS,
  jobExecutorServiceHandlerType: NO_THREADS,
} as const;

export const jobOptionsSchema = jobEditSchema
  .extend({
    ...codeOnlyShape,
    strategy: nameOrClass(normaliseStrategy),
    jobBootstrapBeanName: text,
    jobExecutorThreadPoolSizeProviderType: text,
    jobExecutorServiceHandlerType: text,
  })
  .partial();

export type ParsedJobOptions = z.output<typeof jobOptionsSchema>;
