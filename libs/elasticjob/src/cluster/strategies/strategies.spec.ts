import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { builtInStrategy } from './built-in.js';
import { hashJobName } from './job-name-hash.js';
import type { JobInstance, ShardingHints } from './job-sharding-strategy.js';
import { BUILT_IN_STRATEGY_NAMES } from './strategy-names.js';

type Assignment = Map<string, number[]>;

const instance = (id: string, weight = 1): JobInstance => ({ id, serverIp: '10.0.0.1', weight, labels: {} });
const cluster = (size: number): JobInstance[] => Array.from({ length: size }, (_, index) => instance(`i${index}`));

function assign(
  name: string | undefined,
  instances: JobInstance[],
  total: number,
  { jobName = 'job', random = 0.5, ...hints }: Partial<ShardingHints> & { jobName?: string; random?: number } = {},
): Assignment {
  const complete = { previous: new Map(), otherLoad: new Map(), load: 1, round: 0, ...hints };
  return builtInStrategy(name, () => random)!.sharding(instances, jobName, total, complete);
}

const ownerOf = (assignment: Assignment, item = 0): string | undefined =>
  [...assignment].find(([, items]) => items.includes(item))?.[0];
const moved = (before: Assignment, after: Assignment): number[] =>
  [...after].flatMap(([id, items]) => items.filter((item) => !before.get(id)?.includes(item)));

describe('the built-in strategies', () => {
  it('assign as Java ElasticJob did', () => {
    const lines = readFileSync('test/vectors/sharding.jsonl', 'utf8').trim().split('\n');
    expect(lines.length).toBeGreaterThan(200);
    for (const line of lines) {
      const { strategy, jobName, instances, total, assignment } = JSON.parse(line) as {
        strategy: string;
        jobName: string;
        instances: string[];
        total: number;
        assignment: Record<string, number[]>;
      };
      const members = instances.map((id) => instance(id));
      expect(Object.fromEntries(assign(strategy, members, total, { jobName }))).toEqual(assignment);
    }
    expect(hashJobName('myJob')).toBe(104343153);
  });

  it.each([undefined, ...BUILT_IN_STRATEGY_NAMES])('%s gives each item to exactly one live instance', (name) => {
    const size = fc.integer({ min: 1, max: 9 });
    fc.assert(
      fc.property(size, size, fc.nat(40), fc.nat(40), fc.string(), (before, now, oldTotal, total, jobName) => {
        const previous = assign(name, cluster(before), oldTotal + 1, { jobName });
        const assignment = assign(name, cluster(now), total + 1, { jobName, previous, round: oldTotal });
        expect([...assignment.values()].flat().sort((a, b) => a - b)).toEqual([...Array(total + 1).keys()]);
        expect(cluster(now).map(({ id }) => id)).toEqual(expect.arrayContaining([...assignment.keys()]));
      }),
      { seed: 1, examples: [[29, 30, 9999, 9999, 'large']] },
    );
    expect(assign(name, [], 3).size).toBe(0);
  });

  it("leave other names to the application's own", () => {
    expect(builtInStrategy('Balanced', Math.random)).toBeUndefined();
  });
});

describe('the default strategy', () => {
  it('gives the spare shard to the oldest instance', () => {
    expect(Object.fromEntries(assign(undefined, cluster(3), 4))).toEqual({ i0: [0, 3], i1: [1], i2: [2] });
  });

  it('spreads one-shard jobs, even when their names follow a pattern', () => {
    const owners = Array.from({ length: 10 }, (_, n) =>
      ownerOf(assign(undefined, cluster(3), 1, { jobName: `j${3 * n}` })),
    );
    expect(new Set(owners).size).toBe(3);
  });
});

describe('BALANCED', () => {
  it('follows the weights', () => {
    const assignment = assign('BALANCED', [instance('small'), instance('large', 3)], 8);
    expect([assignment.get('small')?.length, assignment.get('large')?.length]).toEqual([2, 6]);
  });

  it('evens out the load of other jobs', () => {
    const assignment = assign('BALANCED', cluster(2), 4, { load: 5, otherLoad: new Map([['i0', 10]]) });
    expect([assignment.get('i0')?.length, assignment.get('i1')?.length]).toEqual([1, 3]);
  });

  it("moves only a newcomer's share, or a leaver's shards", () => {
    fc.assert(
      fc.property(fc.integer({ min: 2, max: 8 }), fc.integer({ min: 1, max: 60 }), (size, total) => {
        const previous = assign('AVG_ALLOCATION', cluster(size), total);
        const movedOn = (instances: JobInstance[]): number[] =>
          moved(previous, assign('BALANCED', instances, total, { previous, load: 0.1 })).sort((a, b) => a - b);
        expect(movedOn(cluster(size))).toEqual([]);
        expect(movedOn(cluster(size + 1))).toHaveLength(Math.floor(total / (size + 1)));
        expect(movedOn(cluster(size).slice(1))).toEqual(previous.get('i0'));
      }),
      { seed: 2 },
    );
  });
});

describe('CONSISTENT_HASH', () => {
  it('moves shards only to a newcomer, in proportion to its weight', () => {
    const after = assign('CONSISTENT_HASH', [...cluster(3), instance('new', 3)], 2000);
    const movedItems = moved(assign('CONSISTENT_HASH', cluster(3), 2000), after);
    expect(movedItems).toEqual(after.get('new'));
    expect(movedItems.length / 2000).toBeCloseTo(0.5, 1);
  });
});

describe('the strategies that pick an instance', () => {
  it('SINGLE_SHARDING_BALANCE visits each in turn', () => {
    const owners = [0, 1, 2, 3].map((round) => ownerOf(assign('SINGLE_SHARDING_BALANCE', cluster(3), 1, { round })));
    expect(owners.slice(0, 3).sort()).toEqual(['i0', 'i1', 'i2']);
    expect(owners[3]).toBe(owners[0]);
  });

  it('RANDOM follows the random source', () => {
    const owners = [0, 0.5, 0.99].map((random) => ownerOf(assign('RANDOM', cluster(3), 1, { random })));
    expect(owners).toEqual(['i0', 'i1', 'i2']);
  });

  it('only those two are asked again after every firing', () => {
    const asked = BUILT_IN_STRATEGY_NAMES.filter((name) => builtInStrategy(name, Math.random)?.everyFiring);
    expect(asked).toEqual(['SINGLE_SHARDING_BALANCE', 'RANDOM']);
  });

  it('FIRST and LAST give everything to the oldest and the newest', () => {
    expect(assign('FIRST', cluster(3), 2).get('i0')).toEqual([0, 1]);
    expect(assign('LAST', cluster(3), 2).get('i2')).toEqual([0, 1]);
  });
});
