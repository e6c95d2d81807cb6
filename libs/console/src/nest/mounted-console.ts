import {
  Inject,
  Injectable,
  Logger,
  type OnModuleDestroy,
  type OnModuleInit,
  Optional,
  type Type,
} from '@nestjs/common';
import { ElasticJobService } from '../../../elasticjob/src/nest/elastic-job.service.js';
import type { JobOperations } from '../../../elasticjob/src/operations/job-operations.js';
import { systemClock } from '../../../elasticjob/src/support/clock.js';
import { ElasticJobError } from '../../../elasticjob/src/support/errors.js';
import type { Cluster } from '../clusters/cluster.js';
import { closeClusters, openClusters } from '../clusters/open-clusters.js';
import {
  type ConsoleIdentity,
  consoleOptionsSchema,
  resolveConsoleOptions,
  type ResolvedConsoleOptions,
} from '../console-options.js';
import { type ConsoleHandler, createConsoleHandler } from '../http/handler.js';
import { CONSOLE_MOUNT, CONSOLE_OPTIONS, type MountedConsoleOptions } from './mount-options.js';
import { locate, type PlatformRequest, type PlatformResponse, sendWebResponse, toWebRequest } from './platform.js';

export interface Mount {
  readonly controller: Type;
  readonly guarded: boolean;
}

function operatorFromRequest(request: unknown): ConsoleIdentity {
  const { user } = request as PlatformRequest;
  const names = ['username', 'name', 'email', 'sub', 'id'].map((key) => user?.[key]);
  const name = names.find((value) => typeof value === 'string' || typeof value === 'number');
  return { name: String(name ?? 'application user'), role: 'operator' };
}

/** The console inside an application. */
@Injectable()
export class MountedConsole implements OnModuleInit, OnModuleDestroy {
  private readonly options: ResolvedConsoleOptions;
  private readonly identify: MountedConsoleOptions['identify'];
  private clusters: Cluster[] = [];
  private handle!: ConsoleHandler;

  constructor(
    @Inject(CONSOLE_OPTIONS) given: MountedConsoleOptions,
    @Inject(CONSOLE_MOUNT) { guarded }: Mount,
    @Optional() @Inject(ElasticJobService) private readonly operations?: JobOperations,
  ) {
    const { identify = operatorFromRequest, ...options } = given ?? {};
    this.options = resolveConsoleOptions(consoleOptionsSchema, options);
    const { users, tokens } = this.options;
    if (!guarded && users.length + tokens.length === 0) {
      throw new ElasticJobError(
        'INVALID_CONFIGURATION',
        'ElasticJobConsoleModule has no way to tell who may use it. ' +
          'Give it "users" (run "npx elasticjob hash-password") or the application\'s own "guard".',
      );
    }
    // With users as well, the guard is only the outer door.
    this.identify = guarded && users.length === 0 ? identify : undefined;
  }

  async onModuleInit(): Promise<void> {
    const logger = new Logger('ElasticJobConsole');
    const clusters = await openClusters(this.options, { operations: this.operations, logger, watch: false });
    this.clusters = clusters;
    this.handle = createConsoleHandler({
      ...this.options,
      clusters,
      cookieName: 'elasticjob',
      clock: systemClock,
      logger,
    });
  }

  onModuleDestroy(): Promise<void> {
    return closeClusters(this.clusters);
  }

  async serve(request: PlatformRequest, response: PlatformResponse): Promise<void> {
    const { mount, rest, search } = locate(request);
    if (rest.length === 0) {
      // The page's relative URLs need the closing slash.
      return sendWebResponse(
        new Response(null, { status: 302, headers: { location: `./${mount.at(-1)}/` } }),
        response,
      );
    }
    const caller = { address: request.ip ?? '', identity: await this.identify?.(request) };
    await sendWebResponse(await this.handle(toWebRequest(request, `/${rest.join('/')}${search}`), caller), response);
  }
}
