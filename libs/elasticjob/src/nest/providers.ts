import type { Type } from '@nestjs/common';
import { ContextIdFactory, ModuleRef, type ModulesContainer } from '@nestjs/core';

/** A provider or controller of the application. */
export interface Provider {
  readonly type: Type<object>;
  /** The instance, or the prototype when each run gets its own: enough to see which methods it has. */
  readonly shape: object;
  /** Undefined when it is transient, request-scoped, or depends on something request-scoped. */
  readonly singleton?: object;
  /** Makes an instance for which `REQUEST` is the given value. */
  create(request?: unknown): Promise<object>;
}

type NestModule = NonNullable<ReturnType<ModulesContainer['get']>>;
type Wrapper = NonNullable<ReturnType<NestModule['providers']['get']>>;

/** The application's providers and controllers by class. A class that is provided more than once counts once. */
export class Providers {
  private readonly byType = new Map<unknown, Provider>();
  private readonly byToken = new Map<unknown, Provider>();

  constructor(modules: ModulesContainer) {
    for (const module of modules.values()) {
      for (const wrapper of [...module.providers.values(), ...module.controllers.values()]) {
        const found = describeProvider(module, wrapper);
        if (!found) continue;
        if (!this.byType.has(found.type)) this.byType.set(found.type, found);
        this.byToken.set(wrapper.token, found);
      }
    }
  }

  all(): Provider[] {
    return [...this.byType.values()];
  }

  /** By its class, or by the token that it is provided under. */
  get(typeOrToken: unknown): Provider | undefined {
    return this.byType.get(typeOrToken) ?? this.byToken.get(typeOrToken);
  }

  /** By class name, which may follow a Java package or outer class. */
  named(name: string): Provider[] {
    const simpleName = name.split(/[.$]/).at(-1);
    return this.all().filter(({ type }) => type.name === simpleName);
  }
}

function describeProvider(module: NestModule, wrapper: Wrapper): Provider | undefined {
  const create = (request?: unknown): Promise<object> => {
    const moduleRef = module.getProviderByKey<ModuleRef>(ModuleRef).instance;
    const contextId = ContextIdFactory.create();
    moduleRef.registerRequestByContextId(request, contextId);
    return moduleRef.resolve(wrapper.token, contextId, { strict: true });
  };
  if (wrapper.isDependencyTreeStatic() && !wrapper.isTransient) {
    const singleton: unknown = wrapper.instance;
    if (typeof singleton !== 'object' || singleton === null) return undefined;
    const type = (Object.getPrototypeOf(singleton) as object | null)?.constructor as Type<object> | undefined;
    if (typeof type !== 'function' || type.name === 'Object') return undefined;
    return { type, shape: singleton, singleton, create };
  }
  // What a factory will return is known only from its token.
  const type: unknown = wrapper.isFactory ? wrapper.token : wrapper.metatype;
  if (wrapper.isAlias || !isClass(type)) return undefined;
  return { type, shape: type.prototype as object, create };
}

function isClass(value: unknown): value is Type<object> {
  return typeof value === 'function' && value.prototype !== undefined;
}
