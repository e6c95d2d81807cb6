import { z } from 'zod';
import type { Session, Stat, Watcher } from '../registry/registry.js';
import { decodeIfReadable, FORMAT } from '../registry/stored.js';
import { clusterPaths } from './paths.js';
import type { JobInstance } from './strategies/job-sharding-strategy.js';

// Any format is read: a peer of a newer release is still a peer, and its node is never rewritten from this.
export const nodeDataSchema = z.looseObject({
  format: z.int().default(FORMAT),
  host: z.string(),
  serverIp: z.string(),
  pid: z.number(),
  version: z.string().optional(),
  weight: z.number(),
  zone: z.string().optional(),
  labels: z.record(z.string(), z.string()),
  handlers: z.array(z.string()),
  schedule: z.boolean(),
  startedAt: z.number(),
  /** The sequence number of the process's first session, when this is not it. */
  age: z.number().optional(),
  /** Its clock less the server's. */
  clockOffset: z.number(),
  // Operators write these two.
  paused: z.boolean(),
  stoppedJobs: z.array(z.string()),
});

export type NodeData = z.infer<typeof nodeDataSchema>;

/** One session of one process. The node's existence is what keeps that session's claims alive. */
export interface ClusterNode extends JobInstance {
  readonly data: NodeData;
  readonly age: number;
  readonly stat: Stat;
}

export function sequenceOf(instanceId: string): number {
  return Number(instanceId.slice(-10));
}

export function decodeNodeData(data: string | undefined): NodeData | undefined {
  try {
    return nodeDataSchema.safeParse(JSON.parse(data ?? '')).data;
  } catch {
    return undefined;
  }
}

async function readNode(session: Session, id: string, watcher?: Watcher): Promise<ClusterNode | undefined> {
  const node = await session.get(clusterPaths.node(id), watcher, true);
  const data = decodeNodeData(node?.data);
  if (!node || !data) return undefined;
  const { serverIp, weight, zone, labels } = data;
  return { id, serverIp, weight, zone, labels, data, age: data.age ?? sequenceOf(id), stat: node.stat };
}

/** Every live instance by id, oldest first. */
export async function readNodes(session: Session, watcher?: Watcher): Promise<Map<string, ClusterNode>> {
  const ids = (await session.children(clusterPaths.nodes, watcher)) ?? [];
  const nodes = await Promise.all(ids.map((id) => readNode(session, id, watcher)));
  const live = nodes.filter((node) => node !== undefined);
  return new Map(
    live.sort((a, b) => a.age - b.age || sequenceOf(a.id) - sequenceOf(b.id)).map((node) => [node.id, node]),
  );
}

export function offsetsOf(nodes: ReadonlyMap<string, ClusterNode>): number[] {
  return [...nodes.values()].map(({ data }) => data.clockOffset);
}

const usageSchema = z.object({
  cpuPercent: z.number(),
  memoryBytes: z.number(),
  eventLoopDelayMilliseconds: z.number(),
});

export type Usage = z.infer<typeof usageSchema>;

export async function readUsage(session: Session, id: string): Promise<Usage | undefined> {
  return decodeIfReadable(usageSchema, (await session.get(clusterPaths.usage(id)))?.data);
}
