import { hostname, networkInterfaces } from 'node:os';
import { startAlerts } from '../alerts/start-alerts.js';
import { openDumpPort } from '../compat/dump-port.js';
import type { ResolvedModuleOptions, ResolvedRegCenter } from '../config/module-options.js';
import { openHistory } from '../history/open-history.js';
import { EventBus } from '../listener/event-bus.js';
import { type ElasticJobMetrics, startMetrics } from '../metrics/start-metrics.js';
import { traceRuns } from '../metrics/trace-runs.js';
import { EmbeddedRegistry } from '../registry/embedded/embedded-registry.js';
import { EmbeddedStore } from '../registry/embedded/embedded-store.js';
import type { Registry } from '../registry/registry.js';
import { ZookeeperRegistry } from '../registry/zookeeper/zookeeper-registry.js';
import { type Clock, systemClock } from '../support/clock.js';
import type { Logger } from '../support/logger.js';
import type { EngineOptions } from './engine-options.js';
import { Engine } from './engine.js';
import type { InstanceSettings } from './job-definition.js';

/** What a caller supplies. The optional parts default to the real thing. */
export interface Surroundings extends Partial<Pick<EngineOptions, 'clock' | 'random' | 'registry' | 'nameOfClass'>> {
  readonly logger: Logger;
}

/** An engine with everything that listens to it. */
export interface Runtime {
  readonly engine: Engine;
  readonly events: EventBus;
  readonly alerts: Awaited<ReturnType<typeof startAlerts>>;
  /** Undefined unless `metrics.prometheus` is set. */
  readonly metrics: ElasticJobMetrics | undefined;
  /** For a worker that is starting. `close()` closes the port. */
  openDumpPort(): Promise<void>;
  /** Drains the engine, then lets history and alerts finish. Idempotent. */
  close(): Promise<void>;
}

/** Wires one instance from its options. Nothing connects until the engine is started or an operation is made. */
export async function assemble(options: ResolvedModuleOptions, surroundings: Surroundings): Promise<Runtime> {
  const { logger, clock = systemClock, random = Math.random, nameOfClass } = surroundings;
  const { regCenter, environment, schedule, shutdownGraceMilliseconds } = options;
  const events = new EventBus(clock, logger);
  const shared = { namespace: regCenter.namespace, environment, events, clock, logger, engine: (): Engine => engine };

  const observers: { close(): unknown }[] = [];
  const closeObservers = async (): Promise<void> => void (await Promise.all(observers.map((each) => each.close())));
  const observe = async <Observer extends { close(): unknown } | undefined>(
    opening: Promise<Observer>,
  ): Promise<Observer> => {
    const observer = await opening.catch(async (error: unknown) => {
      await closeObservers();
      throw error;
    });
    if (observer) observers.push(observer);
    return observer;
  };

  const aroundRun = options.metrics.openTelemetry ? await traceRuns() : undefined;
  const history = await observe(openHistory(options.tracing, shared));
  const metrics = await observe(startMetrics(options.metrics, { ...shared, droppedRows: () => history.droppedRows() }));
  const alerts = await observe(startAlerts(options.alerts, shared));
  const engine: Engine = new Engine({
    registry: surroundings.registry ?? createRegistry(regCenter, clock, logger),
    clock,
    logger,
    events,
    random,
    instance: describeInstance(options.instance),
    environment,
    jobDefaults: options.defaults,
    schedule,
    shutdownGraceMilliseconds,
    journal: history.journal,
    historyReader: history.reader,
    aroundRun,
    nameOfClass,
  });

  let closed: Promise<void> | undefined;
  const listen = async (): Promise<void> => {
    const port = await openDumpPort(options.dump, engine.operations, logger);
    if (port && closed) await port.close();
    else if (port) observers.push(port);
  };
  return {
    engine,
    events,
    alerts,
    metrics,
    openDumpPort: listen,
    close: () => (closed ??= engine.stop().finally(closeObservers)),
  };
}

function createRegistry(regCenter: ResolvedRegCenter, clock: Clock, logger: Logger): Registry {
  if (!regCenter.embedded) return new ZookeeperRegistry(regCenter, logger);
  const store = regCenter.embedded === true ? new EmbeddedStore(clock) : regCenter.embedded;
  return new EmbeddedRegistry(store, regCenter.namespace);
}

function describeInstance(given: ResolvedModuleOptions['instance']): InstanceSettings {
  return {
    ...given,
    ip: given.ip ?? localAddress(),
    pid: process.pid,
    host: hostname(),
    timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC',
  };
}

function localAddress(): string {
  const addresses = Object.values(networkInterfaces()).flatMap((each) => each ?? []);
  return addresses.find(({ family, internal }) => family === 'IPv4' && !internal)?.address ?? '127.0.0.1';
}
