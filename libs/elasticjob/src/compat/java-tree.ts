import type { RegistryNode } from '../registry/registry.js';
import { decodeConfig, type JavaConfig } from './config-node.js';
import { DISABLED, type JavaPaths } from './java-paths.js';
import type { NodeReader } from './node-cache.js';

export interface JavaShard {
  readonly owner?: RegistryNode;
  readonly disabled: boolean;
}

/** What Java's nodes say about a job. */
export interface JavaTree {
  readonly configNode?: RegistryNode;
  /** Undefined when the node is absent or garbled. */
  readonly config?: JavaConfig;
  /** By address. */
  readonly servers: ReadonlyMap<string, RegistryNode>;
  /** By item, in order. */
  readonly shards: ReadonlyMap<number, JavaShard>;
  /** Children of `sharding` that are no item. Java's tools throw at them. */
  readonly strays: readonly string[];
}

export function isItem(name: string): boolean {
  return /^(0|[1-9]\d{0,8})$/.test(name);
}

/** The mirror looks at the same cached node after every change to its job, and YAML is slow to parse. */
const parsedConfigs = new WeakMap<RegistryNode, JavaConfig | undefined>();

function configIn(node: RegistryNode): JavaConfig | undefined {
  if (!parsedConfigs.has(node)) parsedConfigs.set(node, decodeConfig(node.data));
  return parsedConfigs.get(node);
}

export async function readJavaTree(reader: NodeReader, paths: JavaPaths): Promise<JavaTree> {
  const [configNode, ips = [], names = []] = await Promise.all([
    reader.get(paths.config),
    reader.children(paths.servers),
    reader.children(paths.sharding),
  ]);
  const readServer = async (ip: string): Promise<[string, RegistryNode][]> => {
    const node = await reader.get(paths.server(ip));
    return node ? [[ip, node]] : [];
  };
  const readShard = async (item: number): Promise<[number, JavaShard]> => {
    const [owner, disabled] = await Promise.all([
      reader.get(paths.shard(item, 'instance')),
      reader.get(paths.shard(item, 'disabled')),
    ]);
    return [item, { owner, disabled: disabled !== undefined }];
  };
  const items = names.filter(isItem).map(Number);
  const [servers, shards] = await Promise.all([
    Promise.all(ips.toSorted().map(readServer)),
    Promise.all(items.sort((a, b) => a - b).map(readShard)),
  ]);
  return {
    configNode,
    config: configNode && configIn(configNode),
    servers: new Map(servers.flat()),
    shards: new Map(shards),
    strays: names.filter((name) => !isItem(name)),
  };
}

export function disabledServersOf({ servers }: JavaTree): string[] {
  return [...servers].filter(([, { data }]) => data === DISABLED).map(([ip]) => ip);
}

/** Java has no pause of a whole job: it disables every server. */
export function isJobDisabled(tree: JavaTree): boolean {
  return tree.servers.size > 0 && disabledServersOf(tree).length === tree.servers.size;
}

export function disabledItemsOf({ shards }: JavaTree): number[] {
  return [...shards].filter(([, { disabled }]) => disabled).map(([item]) => item);
}
