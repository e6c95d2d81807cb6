import type { StartedTestContainer } from 'testcontainers';
import { freePort, LOOPBACK } from './ports.js';

export interface ContainerSpec {
  readonly image: string;
  readonly port: number;
  readonly readyLog: RegExp;
  readonly readyLogTimes?: number;
  readonly environment?: Record<string, string>;
  readonly command?: string[];
}

/** Publishes the server on a fixed loopback port, which a restart keeps. Testcontainers reaps it if this process dies. */
export async function startContainer(spec: ContainerSpec): Promise<{ container: StartedTestContainer; port: number }> {
  const { GenericContainer, Wait } = await import('testcontainers');
  const port = await freePort();
  class LoopbackContainer extends GenericContainer {
    constructor() {
      super(spec.image);
      this.withExposedPorts({ container: spec.port, host: port });
      this.hostConfig.PortBindings = { [`${spec.port}/tcp`]: [{ HostIp: LOOPBACK, HostPort: String(port) }] };
    }
  }
  const definition = new LoopbackContainer()
    .withEnvironment(spec.environment ?? {})
    .withWaitStrategy(Wait.forLogMessage(spec.readyLog, spec.readyLogTimes))
    .withStartupTimeout(120_000);
  if (spec.command) definition.withCommand(spec.command);
  return { container: await definition.start(), port };
}
