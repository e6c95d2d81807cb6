import { z } from 'zod';
import { flag, list, text, wholeNumber, word } from './field-schemas.js';

/** Spring's `tracing.data-source`. Its other keys, such as `driver-class-name`, mean nothing here. */
const dataSourceSchema = z.looseObject({
  url: word.optional(),
  username: word.optional(),
  password: text.optional(),
});

export const tracingOptionsSchema = z
  .strictObject({
    /** `RDB`: to the database at `url`. `LOG`: to the application's log. */
    type: z.enum(['RDB', 'LOG'], { error: 'expected RDB or LOG' }).default('RDB'),
    /** `mysql://`, `postgres://`, `sqlite:`, or a JDBC URL of one of them. */
    url: word.optional(),
    dataSource: dataSourceSchema.optional(),
    includeJobNames: list(word).default([]),
    excludeJobNames: list(word).default([]),
    /** 0 keeps everything. */
    retentionDays: wholeNumber(0, 36_500).default(30),
    /** How many rows wait in memory while the database is away. */
    bufferRows: wholeNumber(1).default(100_000),
    /** Also write Java ElasticJob's `JOB_EXECUTION_LOG` and `JOB_STATUS_TRACE_LOG`. */
    javaTables: flag.default(false),
  })
  .superRefine((options, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    if (options.type === 'RDB' && !options.url && !options.dataSource?.url) {
      refuse('url', 'expected the URL of the history database, here or as dataSource.url');
    }
    if (options.includeJobNames.length > 0 && options.excludeJobNames.length > 0) {
      refuse('excludeJobNames', 'expected either includeJobNames or excludeJobNames, not both');
    }
  });

export type TracingOptions = z.input<typeof tracingOptionsSchema>;
export type ResolvedTracingOptions = z.output<typeof tracingOptionsSchema>;
