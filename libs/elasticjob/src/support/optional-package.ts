import { ElasticJobError } from './errors.js';

/** Loads an optional peer dependency, or says what to install. */
export async function importOptional<Module>(name: string, purpose: string): Promise<Module> {
  try {
    return (await import(/* webpackIgnore: true */ name)) as Module;
  } catch (cause) {
    if (!String((cause as { code?: string }).code).endsWith('MODULE_NOT_FOUND')) throw cause;
    throw new ElasticJobError('MISSING_PACKAGE', `${purpose} needs the package "${name}". Run: npm install ${name}`, {
      cause,
    });
  }
}
