import type { ResolvedModuleOptions } from '../config/module-options.js';
import type { Surroundings } from '../runtime/assemble.js';

/** `ResolvedModuleOptions`. */
export const OPTIONS = Symbol('ElasticJob options');
/** A `Runtime`, or null with `enabled: false`. */
export const RUNTIME = Symbol('ElasticJob runtime');
/** Optional: `TestOverrides`. */
export const TEST_OVERRIDES = Symbol('ElasticJob test overrides');

/** How the test cluster puts an application on its own clock and registry. */
export interface TestOverrides {
  readonly surroundings: Partial<Surroundings>;
  adjust(options: ResolvedModuleOptions): ResolvedModuleOptions;
}
