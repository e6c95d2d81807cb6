import type { JobOptions } from '../config/job-options.js';

/** What a decorator records. */
export type Declaration =
  | { readonly kind: 'job'; readonly method?: string; readonly options: JobOptions }
  | { readonly kind: 'handler'; readonly method?: string; readonly name: string; readonly options: JobHandlerOptions }
  | { readonly kind: 'type'; readonly method?: undefined; readonly name: string };

/** Options of `@JobHandler`. */
export interface JobHandlerOptions {
  /** The most runs of this handler at a time on one instance. Default: no limit. */
  concurrency?: number;
}

export type DeclaringClass = abstract new (...args: never[]) => unknown;

const DECLARATIONS = 'elasticjob:declarations';
const DECLARING_CLASSES = 'elasticjob:declaring-classes';

/** Kept on the class, not on the method, so that another decorator may wrap the method afterwards. */
export function declare(type: DeclaringClass, declaration: Declaration): void {
  Reflect.defineMetadata(DECLARATIONS, [...ownDeclarations(type), declaration], type);
  if (!Reflect.hasOwnMetadata(DECLARING_CLASSES, declare))
    Reflect.defineMetadata(DECLARING_CLASSES, new Set(), declare);
  (Reflect.getOwnMetadata(DECLARING_CLASSES, declare) as Set<DeclaringClass>).add(type);
}

/** Every class that was decorated in this process, provided or not. */
export function declaringClasses(): DeclaringClass[] {
  return [...((Reflect.getOwnMetadata(DECLARING_CLASSES, declare) as Set<DeclaringClass> | undefined) ?? [])];
}

/** A class's declarations, and those that it inherits and does not replace. */
export function declarationsOf(type: object | null): Declaration[] {
  if (typeof type !== 'function') return [];
  const own = ownDeclarations(type);
  const inherited = declarationsOf(Object.getPrototypeOf(type) as object | null);
  return [...inherited.filter(({ method }) => !own.some((replacement) => replacement.method === method)), ...own];
}

function ownDeclarations(type: object): Declaration[] {
  return (Reflect.getOwnMetadata(DECLARATIONS, type) as Declaration[] | undefined) ?? [];
}
