import { z } from 'zod';
import { alertOptionsSchema } from './alert-options.js';
import { flag, list, positiveNumber, text, textMap, wholeNumber, word } from './field-schemas.js';
import { jobOptionsSchema } from './job-schema.js';
import { metricsOptionsSchema } from './metrics-options.js';
import { flatten, isPlainObject } from './plain-values.js';
import { regCenterSchema, requireRegistry } from './reg-center-schema.js';
import { tracingOptionsSchema } from './tracing-options.js';

const configuredJobSchema = jobOptionsSchema.omit({ name: true });

export const moduleOptionsSchema = z
  .strictObject({
    enabled: flag.default(true),
    role: z.enum(['worker', 'client'], { error: 'expected "worker" or "client"' }).default('worker'),
    schedule: flag.default(true),
    environment: word.optional(),
    regCenter: regCenterSchema.prefault({}),
    instance: z
      .strictObject({
        weight: positiveNumber.default(1),
        zone: word.optional(),
        labels: textMap.prefault({}),
        maxConcurrentShards: wholeNumber(1).optional(),
        version: word.optional(),
        ip: z.union([z.ipv4(), z.ipv6()], { error: 'expected an IPv4 or IPv6 address' }).optional(),
      })
      .prefault({}),
    defaults: configuredJobSchema.omit({ elasticJobClass: true, elasticJobType: true }).prefault({}),
    jobs: z.record(z.string(), configuredJobSchema, { error: 'expected options by job name' }).prefault({}),
    shutdownGraceMilliseconds: wholeNumber(0).default(25_000),
    // Spring's `type: ${TRACING:}` leaves an empty section, and means no tracing.
    tracing: z
      .preprocess(
        (section) => (isPlainObject(section) && flatten(section).length === 0 ? undefined : section),
        tracingOptionsSchema.optional(),
      )
      .optional(),
    alerts: alertOptionsSchema.prefault({}),
    metrics: metricsOptionsSchema.prefault({}),
    dump: z
      .strictObject({
        port: wholeNumber(0, 65_535).optional(),
        enabled: flag.default(true),
        host: word.default('127.0.0.1'),
      })
      .prefault({}),
    notices: list(text).prefault([]),
  })
  .superRefine(({ enabled, regCenter }, context) => {
    if (enabled) requireRegistry(regCenter, context);
  });
