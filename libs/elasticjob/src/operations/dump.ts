import { JavaPaths } from '../compat/java-paths.js';
import type { Session } from '../registry/registry.js';
import { ElasticJobError } from '../support/errors.js';
import { maskConfig, maskText } from './mask-secrets.js';

/** Every node under the job's root, parents first. */
export async function dumpJob(session: Session, jobName: string): Promise<Record<string, string>> {
  const { root, config } = new JavaPaths(jobName);
  const visit = async (path: string): Promise<[string, string][]> => {
    const [node, children = []] = await Promise.all([session.get(path), session.children(path)]);
    const below = await Promise.all(children.sort().map((child) => visit(`${path}/${child}`)));
    return node ? [[path, (path === config ? maskConfig : maskText)(node.data)], ...below.flat()] : [];
  };
  const nodes = await visit(root);
  if (nodes.length === 0) throw new ElasticJobError('JOB_NOT_FOUND', `There is no job named "${jobName}".`);
  return Object.fromEntries(nodes);
}
