import { z } from 'zod';
import { dingtalkOptionsSchema, emailOptionsSchema, wechatOptionsSchema } from '../config/alert-options.js';
import { parseOptions, refusal, type Subject } from '../config/parse-options.js';
import type { Clock } from '../support/clock.js';
import type { JobErrorHandler } from './alert.js';
import type { Channel } from './channels/channel.js';
import { emailChannel } from './channels/email-channel.js';
import { dingtalkChannel, wechatChannel } from './channels/http-channels.js';

/** What a `jobErrorHandlerType` comes to. With nothing set, a failure is logged and goes to the module's channels. */
export interface ErrorHandling {
  readonly ignore?: boolean;
  readonly handler?: JobErrorHandler;
  readonly channel?: Channel;
}

/** Reads the props of one of Java's handlers, such as `email.host`. */
function readProps<Options>(
  family: string,
  schema: z.ZodType<Options>,
  props: Readonly<Record<string, string>>,
  subject: Subject,
): Options {
  const own = Object.entries(props)
    // JavaMail's `debug` would print the password.
    .filter(([key]) => key.startsWith(`${family}.`) && key !== 'email.debug')
    .map(([key, value]) => [key.slice(family.length + 1).replace('ssl.trust', 'sslTrust'), value] as const);
  const raw = { props: { [family]: Object.fromEntries(own) } };
  return parseOptions(z.object({ props: z.object({ [family]: schema }) }), raw, subject).props[family]!;
}

export async function errorHandling(
  jobName: string | undefined,
  type: string | JobErrorHandler = 'LOG',
  props: Readonly<Record<string, string>>,
  clock: Clock,
): Promise<ErrorHandling> {
  const subject: Subject = { job: jobName, code: 'INVALID_CONFIGURATION' };
  if (typeof type !== 'string') {
    if (typeof type.handleException === 'function') return { handler: type };
    throw refusal(subject, 'the provider in jobErrorHandlerType needs a method handleException(jobName, cause).');
  }
  switch (type.trim().toUpperCase()) {
    // Java's THROW only cuts the firing short. Here no shard's failure stops anything else.
    case 'THROW':
    case 'LOG':
      return {};
    case 'IGNORE':
      return { ignore: true };
    case 'EMAIL':
      return { channel: await emailChannel(readProps('email', emailOptionsSchema, props, subject)) };
    case 'DINGTALK':
      return { channel: dingtalkChannel(readProps('dingtalk', dingtalkOptionsSchema, props, subject), clock) };
    case 'WECHAT':
      return { channel: wechatChannel(readProps('wechat', wechatOptionsSchema, props, subject)) };
    default:
      throw refusal(
        subject,
        `jobErrorHandlerType cannot be ${JSON.stringify(type)}: expected LOG, THROW, IGNORE, EMAIL, DINGTALK, WECHAT or a provider.`,
      );
  }
}
