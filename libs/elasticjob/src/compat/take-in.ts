// Takes what was changed in Java's nodes into the plan. Pure functions.
import { withSettings } from '../cluster/plan-changes.js';
import { isPaused, type Plan } from '../cluster/plan.js';
import { sortedItems } from '../support/items.js';
import { bridgeStateOf, disables, type Picture, printsOf, wantedConfig } from './bridge-state.js';
import { type applyConfig, SHARED_FIELDS } from './config-fields.js';
import { DISABLED, ENABLED } from './java-paths.js';
import { disabledItemsOf, disabledServersOf, isJobDisabled, type JavaTree } from './java-tree.js';

export interface TakenIn {
  /** Its `bridge` is unchanged. */
  readonly plan: Plan;
  /** What the nodes hold now. */
  readonly seen: Picture;
  readonly refusals: readonly string[];
}

/** A node that is absent or garbled says nothing, so damage never lifts a pause. */
export function takeIn(jobName: string, plan: Plan, tree: JavaTree, now: number, apply: typeof applyConfig): TakenIn {
  const state = bridgeStateOf(plan);
  const shown = state.shown ?? {
    config: printsOf(wantedConfig(jobName, plan, now)),
    paused: false,
    disabledServers: [],
    pausedItems: [],
  };
  const known = state.pending ? [shown, state.pending] : [shown];
  const seen: Picture = {
    config: tree.config ? printsOf(tree.config) : shown.config,
    paused: tree.servers.size > 0 ? isJobDisabled(tree) : shown.paused,
    disabledServers: disabledServersOf(tree),
    pausedItems: disabledItemsOf(tree),
  };
  const switched = withShardSwitches(withServerSwitches(plan, tree, known), tree, known);
  if (!tree.config) return { plan: switched, seen, refusals: [] };

  const edited = SHARED_FIELDS.filter((field) => known.every(({ config }) => config[field] !== seen.config[field]));
  // Java's config has not lost a prop that it never had.
  const config = state.shown
    ? tree.config
    : { ...tree.config, props: { ...plan.settings.props, ...tree.config.props } };
  const { settings, refusals } = apply(jobName, switched.settings, config, edited);
  return { plan: withSettings(switched, settings), seen, refusals };
}

function withServerSwitches(plan: Plan, { servers }: JavaTree, known: readonly Picture[]): Plan {
  const edits = new Map<string, boolean>();
  for (const [ip, { data }] of servers) {
    const off = data === DISABLED;
    if ((off || data === ENABLED) && known.every((picture) => disables(picture, ip) !== off)) edits.set(ip, off);
  }
  if (edits.size === 0) return plan;
  const wanted = { paused: isPaused(plan), disabledServers: plan.disabledServers };
  const disabledServers = [...servers.keys()].filter((ip) => edits.get(ip) ?? disables(wanted, ip));
  if (disabledServers.length === servers.size) return { ...plan, paused: true, disabledServers: [] };
  return { ...withSettings(plan, { ...plan.settings, disabled: false }), paused: false, disabledServers };
}

function withShardSwitches(plan: Plan, { shards }: JavaTree, known: readonly Picture[]): Plan {
  const knownItems = known.map(({ pausedItems }) => new Set(pausedItems));
  const paused = new Set(plan.pausedItems);
  for (const [item, { disabled }] of shards) {
    if (knownItems.some((items) => items.has(item) === disabled)) continue;
    if (disabled) paused.add(item);
    else paused.delete(item);
  }
  return { ...plan, pausedItems: sortedItems(paused) };
}
