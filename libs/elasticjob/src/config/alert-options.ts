import { z } from 'zod';
import type { AlertHandler } from '../alerts/alert.js';
import { flag, list, text, wholeNumber, word } from './field-schemas.js';

const URL_ERROR = 'expected an http or https URL with no user name or password before the host';
const httpUrl = z
  .url({ protocol: /^https?$/, error: URL_ERROR })
  // `fetch` refuses these, with a message that quotes the whole URL.
  .refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), { error: URL_ERROR });

const timeouts = {
  connectTimeoutMilliseconds: wholeNumber(1, 600_000).default(3_000),
  readTimeoutMilliseconds: wholeNumber(1, 600_000).default(5_000),
};

export const emailOptionsSchema = z.strictObject({
  host: word,
  /** Default: 465 with `useSsl`, else 587. */
  port: wholeNumber(1, 65_535).optional(),
  username: word.optional(),
  password: text.optional(),
  /** TLS from the first byte. Without it, STARTTLS is used when the server offers it. Default: false on ports 25 and 587. */
  useSsl: flag.optional(),
  /** Hosts whose certificate is not checked, separated by spaces, or `*`. */
  sslTrust: word.optional(),
  from: word,
  to: list(word).refine((addresses) => addresses.length > 0, { error: 'expected at least one e-mail address' }),
  cc: list(word).default([]),
  bcc: list(word).default([]),
  /** Default: the alert's title. */
  subject: word.optional(),
});

export const wechatOptionsSchema = z.strictObject({ webhook: httpUrl, ...timeouts });

export const dingtalkOptionsSchema = z.strictObject({
  webhook: httpUrl,
  keyword: word.optional(),
  secret: word.optional(),
  ...timeouts,
});

export const webhookOptionsSchema = z.strictObject({
  url: httpUrl,
  headers: z
    .record(
      z.string().regex(/^[\w-]+$/, { error: 'expected a header name' }),
      word.refine((value) => /^[\x20-\x7e]*$/.test(value), { error: 'expected printable ASCII on one line' }),
    )
    .default({}),
  ...timeouts,
});

/** A provider class, or a ready object. */
export type AlertHandlerReference = AlertHandler | (abstract new (...args: never[]) => AlertHandler);

const handlerSchema = z.custom<AlertHandlerReference>(
  (value) => typeof value === 'function' || typeof (value as Partial<AlertHandler> | null)?.handleAlert === 'function',
  { error: 'expected a provider class, or an object, with a handleAlert method' },
);

export const alertOptionsSchema = z.strictObject({
  email: emailOptionsSchema.optional(),
  dingtalk: dingtalkOptionsSchema.optional(),
  wechat: wechatOptionsSchema.optional(),
  webhook: webhookOptionsSchema.optional(),
  handlers: list(handlerSchema).default([]),
  /** How often an open incident is announced again. */
  reminders: wholeNumber(0, 10).default(3),
  /** The wait before the first reminder. Each further wait is four times as long. */
  reminderAfterMilliseconds: wholeNumber(1).default(900_000),
  /** How long a job must stay healthy to count as recovered. */
  recoveryAfterMilliseconds: wholeNumber(0).default(60_000),
  /** How long a job may have one instance, or none, before that is an incident: longer than a deploy takes. */
  instanceGraceMilliseconds: wholeNumber(0).default(300_000),
  /** Whether this process looks for jobs that nobody runs. Unset: only while it is the oldest instance. */
  watchdog: flag.optional(),
  watchdogIntervalMilliseconds: wholeNumber(100).default(30_000),
});

export type AlertOptions = z.input<typeof alertOptionsSchema>;
export type ResolvedAlertOptions = z.output<typeof alertOptionsSchema>;
export type EmailOptions = z.output<typeof emailOptionsSchema>;
export type DingtalkOptions = z.output<typeof dingtalkOptionsSchema>;
export type WebhookOptions = z.output<typeof webhookOptionsSchema>;
