import { z } from 'zod';
import { flag, wholeNumber } from './field-schemas.js';

export const metricsOptionsSchema = z.strictObject({
  /** Needs the package `prom-client`. */
  prometheus: flag.default(false),
  /** Whether the metrics also appear in prom-client's default registry, beside the application's own. */
  defaultRegistry: flag.default(true),
  /** How many jobs get series of their own. The rest share one. */
  maxJobs: wholeNumber(0).default(200),
  /** Whether this process reports on every job of the namespace. Unset: only while it is the oldest instance. */
  clusterWide: flag.optional(),
  /** A span per run, when the application has `@opentelemetry/api`. */
  openTelemetry: flag.default(true),
});

export type MetricsOptions = z.input<typeof metricsOptionsSchema>;
export type ResolvedMetricsOptions = z.output<typeof metricsOptionsSchema>;
