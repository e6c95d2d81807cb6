import { jobPaths } from '../cluster/paths.js';
import { looksLikeCredential } from '../config/local-props.js';
import type { Session } from '../registry/registry.js';
import { ElasticJobError } from '../support/errors.js';

/** This library stores no secret, but Java does, and a parameter may hold one. */
function masked(data: string): string {
  return data
    .replace(/^(\s*['"]?([\w.-]+)['"]?: ).+(?:\n\1\s+.+)*$/gm, (line, start: string, key: string) =>
      looksLikeCredential(key) || /webhook|command\.line|http\.(uri|data)/.test(key) ? `${start}'***'` : line,
    )
    .replace(/(\w+)=[^\s&;,"']+/g, (pair, key: string) => (looksLikeCredential(key) ? `${key}=***` : pair))
    .replace(/(:\/\/[^\s:/@]{0,256}:)[^\s@/]{1,256}@/g, '$1***@');
}

/** Every node under the job's root, parents first. */
export async function dumpJob(session: Session, jobName: string): Promise<Record<string, string>> {
  const visit = async (path: string): Promise<[string, string][]> => {
    const [node, children = []] = await Promise.all([session.get(path), session.children(path)]);
    const below = await Promise.all(children.sort().map((child) => visit(`${path}/${child}`)));
    return node ? [[path, masked(node.data)], ...below.flat()] : [];
  };
  const nodes = await visit(jobPaths.root(jobName));
  if (nodes.length === 0) throw new ElasticJobError('JOB_NOT_FOUND', `There is no job named "${jobName}".`);
  return Object.fromEntries(nodes);
}
