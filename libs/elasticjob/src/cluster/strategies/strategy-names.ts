export const BUILT_IN_STRATEGY_NAMES = [
  'AVG_ALLOCATION',
  'ODEVITY',
  'ROUND_ROBIN',
  'SINGLE_SHARDING_BALANCE',
  'BALANCED',
  'CONSISTENT_HASH',
  'RANDOM',
  'FIRST',
  'LAST',
] as const;

export type BuiltInStrategyName = (typeof BUILT_IN_STRATEGY_NAMES)[number];

/** The classes of Java ElasticJob 2 and 3. The first three are also exported here. */
const NAMES_BY_CLASS: ReadonlyMap<string, BuiltInStrategyName> = new Map([
  ['AverageAllocationJobShardingStrategy', 'AVG_ALLOCATION'],
  ['OdevitySortByNameJobShardingStrategy', 'ODEVITY'],
  ['RotateServerByNameJobShardingStrategy', 'ROUND_ROBIN'],
  ['RoundRobinByNameJobShardingStrategy', 'ROUND_ROBIN'],
  ['SingleShardingBalanceJobShardingStrategy', 'SINGLE_SHARDING_BALANCE'],
]);

/** The built-in strategy that a name stands for. `Balanced`, in mixed case, is left to be a user's class. */
export function builtInStrategyName(name: string): BuiltInStrategyName | undefined {
  const spelled = name.replaceAll('-', '_');
  return (
    NAMES_BY_CLASS.get(name) ??
    BUILT_IN_STRATEGY_NAMES.find((builtIn) => spelled === builtIn || spelled === builtIn.toLowerCase())
  );
}
