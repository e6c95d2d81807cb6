import { changeNode, createNode } from '../registry/nodes.js';
import { ANY_VERSION, type Session } from '../registry/registry.js';
import { FORMAT } from '../registry/stored.js';
import type { InstanceSettings } from '../runtime/job-definition.js';
import { decodeNodeData, type NodeData, sequenceOf } from './cluster-node.js';
import { clusterPaths } from './paths.js';

/** Scheduling noise alone must not rewrite the node, which every instance watches. */
const OFFSET_TOLERANCE = 50;

/** This process's entry among the cluster's nodes. What it says carries over from one session to the next. */
export class OwnNode {
  private data: NodeData;

  constructor(
    { host, ip, pid, version, weight, zone, labels }: InstanceSettings,
    facts: Pick<NodeData, 'handlers' | 'schedule' | 'startedAt'>,
  ) {
    this.data = {
      format: FORMAT,
      host,
      serverIp: ip,
      pid,
      version,
      weight,
      zone,
      labels,
      ...facts,
      clockOffset: 0,
      paused: false,
      stoppedJobs: [],
    };
  }

  get paused(): boolean {
    return this.data.paused;
  }

  hasStopped(jobName: string): boolean {
    return this.data.stoppedJobs.includes(jobName);
  }

  stopJob(jobName: string): void {
    this.data = withJobStopped(this.data, jobName, true);
  }

  /** Returns the session's instance id. A lost reply rejects: only a new session is sure to have one node. */
  async create(session: Session, clockOffset: number): Promise<string> {
    this.data = { ...this.data, clockOffset };
    await createNode(session, clusterPaths.nodes);
    const prefix = clusterPaths.node(`${this.data.serverIp}@-@${this.data.pid}-`);
    const created = await session.create(prefix, JSON.stringify(this.data), 'ephemeral-sequential');
    if (typeof created === 'string') throw new Error(`${clusterPaths.nodes} was deleted while this instance joined.`);
    const id = created.path.slice(clusterPaths.nodes.length + 1);
    this.data.age ??= sequenceOf(id);
    return id;
  }

  /** Takes over what an operator has written. */
  adopt({ paused, stoppedJobs }: NodeData): void {
    this.data = { ...this.data, paused, stoppedJobs };
  }

  async publishOffset(session: Session, id: string, clockOffset: number): Promise<void> {
    if (Math.abs(clockOffset - this.data.clockOffset) <= OFFSET_TOLERANCE) return;
    await changeNodeData(session, id, (data) => ({ ...data, clockOffset }));
    this.data = { ...this.data, clockOffset };
  }

  /** Writes a garbled node again. False when it is gone. */
  async restore(session: Session, id: string): Promise<boolean> {
    return typeof (await session.set(clusterPaths.node(id), JSON.stringify(this.data), ANY_VERSION)) === 'object';
  }
}

/** False when there is no such instance. */
export async function changeNodeData(
  session: Session,
  id: string,
  change: (data: NodeData) => NodeData,
): Promise<boolean> {
  let found = false;
  await changeNode(session, clusterPaths.node(id), (text) => {
    const data = decodeNodeData(text);
    found = data !== undefined;
    return data && JSON.stringify(change(data));
  });
  return found;
}

export function withJobStopped(data: NodeData, jobName: string, stopped: boolean): NodeData {
  const others = data.stoppedJobs.filter((name) => name !== jobName);
  return { ...data, stoppedJobs: stopped ? [...others, jobName] : others };
}
