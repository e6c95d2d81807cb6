import { ElasticJobError, type ElasticJobErrorCode } from '../support/errors.js';

/** Throws, naming the path, when the jobs depend on each other in a circle. */
export function refuseDependencyCycle(
  jobs: readonly { readonly name: string; readonly settings: { readonly dependsOn: readonly string[] } }[],
  code: ElasticJobErrorCode = 'INVALID_CONFIGURATION',
): void {
  const parentsOf = new Map(jobs.map(({ name, settings }) => [name, settings.dependsOn]));
  const cleared = new Set<string>();
  const visit = (name: string, path: readonly string[]): void => {
    if (cleared.has(name)) return;
    if (path.includes(name)) {
      const cycle = [...path.slice(path.indexOf(name)), name].join(' -> ');
      throw new ElasticJobError(
        code,
        `Job "${name}": dependsOn forms a cycle: ${cycle}. Remove one of these dependencies.`,
      );
    }
    for (const parent of parentsOf.get(name) ?? []) visit(parent, [...path, name]);
    cleared.add(name);
  };
  for (const { name } of jobs) visit(name, []);
}
