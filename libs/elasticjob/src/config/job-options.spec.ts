import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { OdevitySortByNameJobShardingStrategy } from '../cluster/strategies/elasticjob-strategies.js';
import type { ElasticJobError } from '../support/errors.js';
import { LIMITS } from '../support/limits.js';
import { applyJobEdit, defaultJobSettings, type JobEdit, type JobOptions, resolveJob } from './job-options.js';
import type { JobSettings } from './job-settings.js';
import { matchConfiguredJobs } from './match-jobs.js';

const settingsOf = (...layers: object[]): JobSettings => resolveJob('sync', ...layers).settings;

function refusalOf(action: () => unknown): string {
  try {
    action();
  } catch (error) {
    return `${(error as ElasticJobError).code} ${(error as Error).message}`;
  }
  return 'accepted';
}

describe('resolveJob', () => {
  it('applies the defaults', () => {
    expect(resolveJob('sync').settings).toStrictEqual(defaultJobSettings());
    expect(defaultJobSettings()).toMatchObject({ shardingTotalCount: 1, misfire: true, retry: { attempts: 1 } });
  });

  it('gives equal JSON for equal declarations', () => {
    const typed = settingsOf({
      props: { b: { c: 1 }, a: true },
      cron: '  0 0  9 ? * mon-fri ',
      'sharding-total-count': '2',
      sharding_item_parameters: ' 1 = 上海, 0=A ,',
      'retry.attempts': '3',
      misfire: 'ALL',
      timeZone: undefined,
      pausePeriods: { weekdays: 'sat, sun' },
    });
    const clean = settingsOf({
      cron: '0 0 9 ? * MON-FRI',
      shardingTotalCount: 2,
      shardingItemParameters: ['A', '上海'],
      retry: { attempts: 3 },
      misfire: 'all',
      props: { a: 'true', 'b.c': '1' },
      pausePeriods: [{ weekdays: ['SAT', 'SUN'] }],
    } satisfies JobOptions);
    expect(JSON.stringify(typed)).toBe(JSON.stringify(clean));
    expect(typed).toStrictEqual(JSON.parse(JSON.stringify(typed)));
  });

  it('lets later layers win, merging props and retry but not item parameters', () => {
    const settings = settingsOf(
      { cron: '@daily', props: { a: 1, b: 1 }, retry: { attempts: 3 }, shardingItemParameters: '0=A,1=B' },
      { fixedRateMilliseconds: 500, props: { b: 2 }, retry: { jitter: 0 }, shardingItemParameters: '0=C' },
      { cron: undefined, fixedRateMilliseconds: undefined },
    );
    expect(settings).toMatchObject({ fixedRateMilliseconds: 500, props: { a: '1', b: '2' } });
    expect(settings.retry).toMatchObject({ attempts: 3, jitter: 0 });
    expect(settings.shardingItemParameters).toEqual({ 0: 'C' });
    expect(settings).not.toHaveProperty('cron');
  });

  it('drops defaults that cannot apply to a dependent or a broadcast job', () => {
    const settings = settingsOf({ cron: '@daily', failover: true }, { dependsOn: 'parent', broadcast: true });
    expect([settings.cron, settings.failover, settings.dependsOn]).toEqual([undefined, false, ['parent']]);
  });

  it('turns failover on for a resumable job', () => {
    expect(settingsOf({ resumable: true }).failover).toBe(true);
  });

  it('keeps code, commands, targets and credentials out of the settings', () => {
    class Audit {}
    class Timing {}
    class ByRegion {
      sharding = (): Map<string, number[]> => new Map();
    }
    const local = {
      'script.command.line': 'x',
      'http.headers.X-Key': 'x',
      dbPassword: 'x',
      source: 'redis://:hunter2@cache',
      'api-key': 'x',
      ACCESS_TOKEN: 'x',
    };
    const shared = { 'streaming.process': 'true', author: 'x', bypass: 'x', maxTokens: '5' };
    const job = resolveJob(
      'sync',
      { listeners: [Audit] },
      { listeners: [Timing, Audit], strategy: ByRegion, isolation: 'process', props: { ...local, ...shared } },
    );
    expect(job).toMatchObject({ listeners: [Audit, Timing], strategyClass: ByRegion, isolation: {} });
    expect(job.localProps).toEqual(local);
    expect(job.settings).toEqual({ ...defaultJobSettings(), strategy: 'ByRegion', props: shared });
  });

  it.each([
    [{ strategy: 'consistent-hash' }, 'CONSISTENT_HASH'],
    [{ strategy: OdevitySortByNameJobShardingStrategy }, 'ODEVITY'],
    [{ jobShardingStrategyType: 'ROUND_ROBIN' }, 'ROUND_ROBIN'],
    [
      {
        jobShardingStrategyClass:
          'com.dangdang.ddframe.job.lite.api.strategy.impl.RotateServerByNameJobShardingStrategy',
      },
      'ROUND_ROBIN',
    ],
    [{ strategy: 'com.example.ByRegion' }, 'ByRegion'],
  ])('reads the strategy %j', (options, name) => {
    expect(settingsOf(options).strategy).toBe(name);
  });

  it.each([
    [{ cron: '0 0 25 * * ?' }, 'cron cannot be "0 0 25 * * ?": the hour is "25", but must be 0 to 23.'],
    [{ cron: '0 0 30 2 *' }, 'no date matches it'],
    [{ timeZone: 'Asia/Beijing' }, 'timeZone cannot be "Asia/Beijing": expected an IANA name'],
    [{ shardingTotalCount: 0 }, 'shardingTotalCount cannot be 0: expected a whole number from 1 to 10000.'],
    [{ shardingTotalCount: 10_001 }, 'cannot be 10001: expected a whole number from 1 to 10000.'],
    [{ shardingTotalCount: 'four' }, 'cannot be "four": expected a whole number'],
    [{ shardingTotalCount: 1.5 }, 'cannot be 1.5: expected a whole number'],
    [{ shardingItemParameters: 'A,B' }, 'shardingItemParameters cannot be "A,B": "A" is not a pair'],
    [{ shardingItemParameters: '0=A，1=B' }, 'has a full-width comma'],
    [{ shardingItemParameters: '0=A;1=B' }, 'more than one "="'],
    [{ shardingItemParameters: '0=A,0=B' }, 'item 0 is given twice'],
    [{ shardingItemParameters: { first: 'A' } }, '"first" is not an item number'],
    [{ shardingItemParameters: '1=B' }, 'names item 1, but shardingTotalCount is 1'],
    [{ shardPlacements: [{ items: [0] }, { items: [0] }] }, 'names item 0 twice'],
    [{ shardingTotalCont: 2 }, 'unknown option "shardingTotalCont". Did you mean "shardingTotalCount"?'],
    [{ timeout: 2 }, 'Did you mean "timeoutMilliseconds"?'],
    [{ retry: { atempts: 2 } }, 'unknown option "retry.atempts". Did you mean "attempts"?'],
    [{ retry: 3 }, 'retry cannot be 3: expected keys such as attempts'],
    [{ isolation: { memoryLimit: 64 } }, 'Did you mean "memoryLimitMegabytes"?'],
    [{ isolation: 'thread' }, 'isolation cannot be "thread": expected "process"'],
    [{ misfire: 'some' }, 'misfire cannot be "some": expected true, false, "all" or "replace".'],
    [{ strategy: 'ROUND_ROBBIN' }, 'strategy cannot be "ROUND_ROBBIN": expected one of AVG_ALLOCATION'],
    [{ listeners: [undefined] }, 'listeners.0 is missing: expected a provider class'],
    [{ pausePeriods: [{}] }, 'expected dates, weekdays or times'],
    [{ pausePeriods: [{ dates: '02-30' }] }, 'pausePeriods.0.dates.0 cannot be "02-30"'],
    [{ pausePeriods: [{ times: '23:00' }] }, 'such as "23:00-01:00"'],
    [{ cron: '@daily', fixedRateMilliseconds: 5 }, 'A job has one schedule'],
    [{ fixedDelayMilliseconds: 5, dependsOn: ['a'] }, 'fixedDelayMilliseconds (5) cannot be combined with dependsOn'],
    [{ dependsOn: ['sync'] }, 'the cycle sync -> sync'],
    [{ broadcast: true, resumable: true }, 'broadcast and resumable cannot both be true'],
    [{ elasticJobClass: 'A', elasticJobType: 'HTTP' }, 'Give one of them'],
    [{ jobParameter: '好'.repeat(6000) }, 'jobParameter is 18000 bytes, and the limit is 16384.'],
  ])('refuses bad options, case %#', (options, message) => {
    const refusal = refusalOf(() => settingsOf(options));
    expect(refusal).toMatch(/^INVALID_CONFIGURATION Job "sync": [^\n]+$/);
    expect(refusal).toContain(message);
  });

  it.each(['', ' ', '..', 'a/b', '_cluster', 'a@-@b', 'a\u0000', '🚀', 'x'.repeat(201)])(
    'refuses the name %j',
    (name) => {
      expect(() => resolveJob(name)).toThrow("A job's name cannot be");
    },
  );

  it.each(['库存同步', 'reports.send', 'with space', 'constructor'])('accepts the name %j', (name) => {
    expect(resolveJob(name).name).toBe(name);
  });
});

describe('item parameters', () => {
  const parse = (shardingItemParameters: unknown): unknown =>
    settingsOf({ shardingTotalCount: 100, shardingItemParameters }).shardingItemParameters;

  it('mean the same as text with any spacing, and as an object', () => {
    const value = fc
      .string({ unit: fc.constantFrom(...'aZ9 上海:/-🚀'), minLength: 1 })
      .map((text) => `x${text}`.trim());
    const pairs = fc.uniqueArray(fc.tuple(fc.nat(99), value), { selector: ([item]) => item, minLength: 1 });
    fc.assert(
      fc.property(
        pairs,
        fc.constantFrom('', ' ', '\t', '\n', '\u3000'),
        fc.constantFrom('', ','),
        (entries, gap, end) => {
          const written = entries.map(([item, text]) => ['', item, '=', text, ''].join(gap)).join(',') + end;
          expect(parse(written)).toEqual(Object.fromEntries(entries));
          expect(parse(Object.fromEntries(entries))).toEqual(Object.fromEntries(entries));
        },
      ),
      { seed: 1 },
    );
  });

  it('lose no pair of any text that is accepted', () => {
    const piece = fc.constantFrom('0=a', '1=b', '2=', '3', '=', ',', ',', '，', ' ', '-1');
    fc.assert(
      fc.property(fc.string({ unit: piece, minLength: 1, maxLength: 5 }), (text) => {
        const refusal = refusalOf(() => parse(text));
        if (refusal !== 'accepted') expect(refusal).toContain('Job "sync": shardingItemParameters');
        else expect(Object.keys(parse(text) as object)).toHaveLength(text.split('=').length - 1);
      }),
      { seed: 2, numRuns: 500 },
    );
  });

  it('may hold a full-width comma inside a value', () => {
    expect(parse('0=北京，上海')).toEqual({ 0: '北京，上海' });
  });
});

describe('applyJobEdit', () => {
  const before = settingsOf({
    cron: '@hourly',
    shardingTotalCount: 2,
    shardingItemParameters: '0=A,1=B',
    timeoutMilliseconds: 5,
    resumable: true,
    retry: { attempts: 3 },
    props: { a: 1 },
  });

  it('changes only what is named', () => {
    const after = applyJobEdit('sync', before, { shardingTotalCount: 3, retry: { jitter: 0 }, cron: undefined });
    expect(after).toStrictEqual({ ...before, shardingTotalCount: 3, retry: { ...before.retry, jitter: 0 } });
    expect(applyJobEdit('sync', before, before)).toStrictEqual(before);
  });

  it('clears with null, replaces props whole, and swaps the kind of schedule', () => {
    const { cron, timeoutMilliseconds, ...rest } = before;
    const after = applyJobEdit('sync', before, {
      timeoutMilliseconds: null,
      fixedDelayMilliseconds: 9,
      props: { b: 2 },
    });
    expect(after).toStrictEqual({ ...rest, fixedDelayMilliseconds: 9, props: { b: '2' } });
  });

  it.each([
    [{ shardingTotalCount: 1 }, /^INVALID_ARGUMENT .*Change shardingItemParameters and shardingTotalCount together/],
    [{ cron: 'soon' }, /^INVALID_ARGUMENT Job "sync": cron cannot be "soon"/],
    [{ dependsOn: ['parent'] }, /^INVALID_ARGUMENT .*cannot be combined with dependsOn/],
    [{ failover: false }, /^INVALID_ARGUMENT .*while resumable is true/],
    [{ props: { script: { 'command.line': 'x' } } }, /^INVALID_ARGUMENT .*"script.command.line".*never stored/],
    [{ 'props.http.uri': 'x' }, /^INVALID_ARGUMENT .*"http.uri".*never stored/],
    [{ 'elastic-job-type': 'SCRIPT' }, /^INVALID_ARGUMENT .*elasticJobType cannot be edited/],
    [{ shardingTotalCount: LIMITS.shards + 1 }, /^LIMIT_EXCEEDED/],
    [{ description: 'x'.repeat(LIMITS.settingsBytes) }, /^LIMIT_EXCEEDED/],
    [{ shardingItemParameters: ['x'.repeat(LIMITS.itemParametersBytes + 1)] }, /^LIMIT_EXCEEDED/],
    [null, /^INVALID_ARGUMENT/],
  ])('refuses a bad edit, case %#', (edit, refusal) => {
    expect(refusalOf(() => applyJobEdit('sync', before, edit as JobEdit))).toMatch(refusal);
  });
});

describe('matchConfiguredJobs', () => {
  it('matches names without case or separators, and keeps a job that brings its own type', () => {
    const jobs = { stock_sync_job: { cron: '@daily' }, clean_up: { elasticJobType: 'SCRIPT' } };
    expect([...matchConfiguredJobs(jobs, ['stockSyncJob']).keys()]).toEqual(['stockSyncJob', 'clean_up']);
  });

  it('refuses a job with no provider, and a name that fits two', () => {
    expect(() => matchConfiguredJobs({ stokSync: {} }, ['stockSync'])).toThrow(
      'Job "stokSync" is configured, but no provider declares it. Did you mean "stockSync"?',
    );
    expect(() => matchConfiguredJobs({ a_b: {} }, ['aB', 'a.b'])).toThrow('could be "aB" or "a.b"');
  });
});
