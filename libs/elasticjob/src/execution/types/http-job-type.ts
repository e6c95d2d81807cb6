import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Cancel, Clock } from '../../support/clock.js';
import { LIMITS } from '../../support/limits.js';
import type { RunHandler } from '../job-handler.js';
import type { ShardingContext } from '../sharding-context.js';
import { contextHeader } from './context-json.js';
import { type HttpTarget, readHttpTarget } from './http-target.js';
import type { DeclaredJob, JobTypeProvider } from './job-type.js';

interface Answer {
  readonly status: number;
  readonly redirected: boolean;
  /** The start of the body. The rest is read and dropped. */
  readonly text: string;
}

/** Calls an endpoint with the context in a header. */
export class HttpJobType implements JobTypeProvider {
  constructor(private readonly clock: Clock) {}

  createHandler({ props }: DeclaredJob): RunHandler {
    const target = readHttpTarget(props);
    // The path and the query are left out, since they may hold a credential.
    const call = `${target.method} to ${target.url.origin}`;
    return async (context) => {
      const { status, redirected, text } = await this.send(target, context).catch((error: NodeJS.ErrnoException) => {
        context.signal.throwIfAborted();
        throw new Error(`${call} failed: ${error.message || error.code}`);
      });
      context.log.info(`HTTP ${status} ${text}`.trimEnd());
      if (status >= 400) throw new Error(`${call} was answered with status ${status}`);
      // Following it would send the context and the headers to a target that nobody configured.
      if (redirected)
        throw new Error(`${call} was redirected with status ${status}; set "http.uri" to the new address`);
    };
  }

  private send(target: HttpTarget, context: ShardingContext): Promise<Answer> {
    let cancelTimeout: Cancel | undefined;
    return new Promise<Answer>((resolve, reject) => {
      const secure = target.url.protocol === 'https:';
      const request = (secure ? httpsRequest : httpRequest)(target.url, {
        method: target.method,
        headers: {
          ...target.headers,
          shardingContext: contextHeader(context),
          'x-job-scheduled-time': context.scheduledTime.toISOString(),
          'x-job-attempt': context.attempt,
          'x-job-fencing-token': context.fencingToken,
        },
        signal: context.signal,
        // A pooled socket that the server has just closed would fail a run that never reached it.
        agent: false,
      });
      const expect = (what: string, milliseconds: number): void => {
        cancelTimeout?.();
        if (milliseconds === 0) return;
        cancelTimeout = this.clock.after(milliseconds, () => {
          reject(new Error(`no ${what} within ${milliseconds} ms`));
          request.destroy();
        });
      };
      const expectData = (): void => expect('data', target.readTimeoutMilliseconds);

      expect('connection', target.connectTimeoutMilliseconds);
      request.on('socket', (socket) => socket.once(secure ? 'secureConnect' : 'connect', expectData));
      request.on('error', reject);
      request.on('response', (response) => {
        const status = response.statusCode ?? 0;
        let text = '';
        expectData();
        response.setEncoding('utf8');
        response.on('data', (chunk: string) => {
          text += chunk.slice(0, LIMITS.errorCharacters - text.length);
          expectData();
        });
        response.on('error', reject);
        response.on('end', () =>
          resolve({ status, text, redirected: status >= 300 && 'location' in response.headers }),
        );
      });
      request.end(target.body);
    }).finally(() => cancelTimeout?.());
  }
}
