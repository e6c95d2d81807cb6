import type * as OpenTelemetry from '@opentelemetry/api';
import type { RunHandler } from '../execution/job-handler.js';
import { describeError } from '../support/describe-error.js';
import { ElasticJobError } from '../support/errors.js';
import { importOptional } from '../support/optional-package.js';

/** Wraps each run in a span, which is the active one inside the handler. Undefined if the application lacks the API. */
export async function traceRuns(): Promise<((run: RunHandler) => RunHandler) | undefined> {
  let api: typeof OpenTelemetry;
  try {
    api = await importOptional<typeof OpenTelemetry>('@opentelemetry/api', 'Tracing');
  } catch (error) {
    if (error instanceof ElasticJobError) return undefined;
    throw error;
  }
  const tracer = api.trace.getTracer('nestjs-elasticjob');
  return (run) => (context, control) => {
    // Parameters are left out: they may be large or confidential.
    const attributes = {
      'elasticjob.job.name': context.jobName,
      'elasticjob.sharding.item': context.shardingItem,
      'elasticjob.sharding.total_count': context.shardingTotalCount,
      'elasticjob.scheduled_time': context.scheduledTime.getTime(),
      'elasticjob.attempt': context.attempt,
      'elasticjob.source': context.source,
      'elasticjob.fencing_token': context.fencingToken,
    };
    // A root, or every run would join the trace of whichever request happened to set the timer.
    const span = tracer.startSpan(context.jobName, { root: true, kind: api.SpanKind.CONSUMER, attributes });
    if (!api.isSpanContextValid(span.spanContext())) return run(context, control);
    return api.context.with(api.trace.setSpan(api.ROOT_CONTEXT, span), async () => {
      try {
        return await run(context, control);
      } catch (error) {
        const { message, stack } = describeError(error);
        span.recordException({ name: error instanceof Error ? error.name : 'Error', message, stack });
        span.setStatus({ code: api.SpanStatusCode.ERROR, message });
        throw error;
      } finally {
        span.end();
      }
    });
  };
}
