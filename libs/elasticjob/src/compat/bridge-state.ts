import { z } from 'zod';
import { isPaused, type Plan } from '../cluster/plan.js';
import { derivedId } from '../support/ids.js';
import { SHARED_FIELDS, type SharedField, toJavaConfig } from './config-fields.js';
import type { JavaConfig } from './config-node.js';

const LONGEST_PRINT = 32;

const pictureSchema = z.object({
  /** A print of each shared field. */
  config: z.record(z.string(), z.string()),
  paused: z.boolean(),
  disabledServers: z.array(z.string()),
  pausedItems: z.array(z.number()),
});

/** All that an operator can change through Java's nodes. */
export type Picture = z.infer<typeof pictureSchema>;

const stateSchema = z.object({
  /** What the nodes held when they were last taken in. */
  shown: pictureSchema.optional(),
  /** What a leader is about to write. A node that agrees with neither picture has been edited. */
  pending: pictureSchema.optional(),
  /** The server's time of the newest trace of Java that `javaUntil` accounts for. */
  javaSeen: z.number().optional(),
});

/** Kept in the plan, so that an edit and the note that it was taken in are one write. */
export type BridgeState = z.infer<typeof stateSchema>;

export function bridgeStateOf(plan: Plan): BridgeState {
  return stateSchema.safeParse(plan.bridge).data ?? {};
}

export function printsOf(config: JavaConfig): Picture['config'] {
  const print = (value: JavaConfig[SharedField]): string => {
    const text = typeof value === 'object' ? JSON.stringify(Object.entries(value).sort()) : String(value);
    return text.length < LONGEST_PRINT ? text : derivedId(text);
  };
  return Object.fromEntries(SHARED_FIELDS.map((field) => [field, print(config[field])]));
}

export function wantedConfig(jobName: string, plan: Plan, now: number): JavaConfig {
  const config = toJavaConfig(jobName, plan.settings, now);
  if (plan.settings.broadcast) config.shardingTotalCount = Math.max(1, plan.layout.total);
  // A Java instance that starts sets its server from this, so the pause holds for it too.
  return { ...config, disabled: isPaused(plan) };
}

export function wantedPicture(plan: Plan, config: JavaConfig): Picture {
  return {
    config: printsOf(config),
    paused: isPaused(plan),
    disabledServers: plan.disabledServers,
    pausedItems: plan.pausedItems.filter((item) => item < plan.layout.total),
  };
}

export function disables(
  { paused, disabledServers }: Pick<Picture, 'paused' | 'disabledServers'>,
  ip: string,
): boolean {
  return paused || disabledServers.includes(ip);
}
