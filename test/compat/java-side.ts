// What Java ElasticJob and its tools write, made on the embedded store. test/interop does it with the real thing.
import { decodeConfig, encodeConfig, type JavaConfig } from '../../libs/elasticjob/src/compat/config-node.js';
import type { Cluster } from '../behaviour/cluster.js';
import { NAMESPACE } from '../behaviour/instance.js';

export const JAVA_ID = '10.9.9.9@-@42';

export class JavaSide {
  private readonly root: string;

  constructor(
    private readonly cluster: Cluster,
    private readonly jobName = 'sync',
  ) {
    this.root = `/${NAMESPACE}/${jobName}`;
  }

  get config(): JavaConfig | undefined {
    return decodeConfig(this.get('config'));
  }

  get(path: string): string | undefined {
    return this.cluster.store.get(`${this.root}/${path}`)?.data;
  }

  children(path: string): string[] {
    return this.cluster.store.children(`${this.root}/${path}`)?.sort() ?? [];
  }

  put(path: string, data = ''): void {
    this.cluster.store.ensure(`${this.root}/${path}`);
    this.cluster.store.set(`${this.root}/${path}`, data, -1);
  }

  remove(path: string): void {
    this.cluster.store.removeTree(`${this.root}/${path}`);
  }

  update(values: Partial<JavaConfig>): void {
    this.put('config', encodeConfig({ jobName: this.jobName, ...values }, this.get('config')));
  }

  setServers(state: 'ENABLED' | 'DISABLED'): void {
    for (const ip of this.children('servers')) this.put(`servers/${ip}`, state);
  }

  trigger(): void {
    this.remove('trigger');
    for (const id of this.children('instances')) this.put(`trigger/${id}`);
  }

  arrive(): void {
    this.put(`instances/${JAVA_ID}`);
  }

  leave(): void {
    this.remove(`instances/${JAVA_ID}`);
  }
}
