import { mergeModuleOptions } from './merge-options.js';
import type { ElasticJobModuleOptions } from './module-options.js';
import { moduleOptionsSchema } from './module-schema.js';
import { type Environment, fillPlaceholders } from './placeholders.js';
import type { PlainObject } from './plain-values.js';
import { readEnvironment } from './read-environment.js';
import { readYaml } from './read-yaml.js';
import { relax } from './relax.js';

/** Where `loadElasticJobConfig` reads from. */
export interface ConfigSources {
  /** A YAML file with an `elasticjob:` block, such as Spring Boot's `application.yml`. Default: none. */
  file?: string;
  /** Where placeholders and `ELASTICJOB_*` variables come from. Default: `process.env`. */
  env?: Environment;
}

/** The module's options from a YAML file and the environment, which wins. The module validates them. */
export function loadElasticJobConfig({ file, env = process.env }: ConfigSources = {}): ElasticJobModuleOptions {
  const { blocks, properties } = file === undefined ? { blocks: [], properties: new Map() } : readYaml(file, env);
  const fromFile = blocks.reduce(overlay, {});
  const { options, notices } = readEnvironment(env, fromFile);
  const merged = overlay(fromFile, notices.length > 0 ? { ...options, notices } : options);
  if (!tracesToUnnamedDatabase(merged) || !properties.has('spring.datasource.url')) return merged;

  // As in Spring Boot, tracing then goes to the application's data source.
  const dataSource = Object.fromEntries(
    ['url', 'username', 'password'].map((key) => [key, properties.get(`spring.datasource.${key}`)]),
  );
  return overlay(merged, { tracing: { dataSource: fillPlaceholders(dataSource, env, properties) } });
}

function overlay(base: PlainObject, over: PlainObject): PlainObject {
  return mergeModuleOptions(base, relax(moduleOptionsSchema, over) as PlainObject);
}

function tracesToUnnamedDatabase({ tracing }: ElasticJobModuleOptions): boolean {
  return tracing?.type === 'RDB' && !tracing.url && !tracing.dataSource?.url;
}

/**
 * A factory for `ConfigModule.forRoot({ load: [elasticJobConfig({ file })] })`, which puts the options under the key
 * `elasticjob`. It runs after `ConfigModule` has read `.env`.
 */
export function elasticJobConfig(sources?: ConfigSources): () => { elasticjob: ElasticJobModuleOptions } {
  return () => ({ elasticjob: loadElasticJobConfig(sources) });
}
