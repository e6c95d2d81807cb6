import { createHmac } from 'node:crypto';
import type { DingtalkOptions, WebhookOptions } from '../../config/alert-options.js';
import type { Clock } from '../../support/clock.js';
import { messageFor } from '../alert-text.js';
import type { Channel } from './channel.js';

type Request = Pick<WebhookOptions, 'connectTimeoutMilliseconds' | 'readTimeoutMilliseconds'> & {
  readonly headers?: Readonly<Record<string, string>>;
};

/** The longest text that each robot takes. */
const DINGTALK_BYTES = 18_000;
const WECHAT_BYTES = 2_048;

async function post(url: string | URL, body: object, request: Request, signal: AbortSignal): Promise<Response> {
  const headers = new Headers({ 'content-type': 'application/json' });
  for (const [name, value] of Object.entries(request.headers ?? {})) headers.set(name, value);
  const timeout = AbortSignal.timeout(request.connectTimeoutMilliseconds + request.readTimeoutMilliseconds);
  const response = await fetch(url, {
    method: 'POST',
    headers,
    body: JSON.stringify(body),
    // A redirect would carry the headers somewhere that nobody configured.
    redirect: 'manual',
    signal: AbortSignal.any([signal, timeout]),
  }).catch((error: Error & { cause?: { code?: string } }) => {
    // The error's own message may quote the URL, which holds the token.
    throw new Error(error.cause?.code ?? error.name);
  });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new Error(`HTTP status ${response.status}`);
}

/** Both robots answer 200 to a message that they refuse, with the cause in the body. */
async function tellRobot(url: string | URL, content: string, request: Request, signal: AbortSignal): Promise<void> {
  const response = await post(url, { msgtype: 'text', text: { content } }, request, signal);
  const answer = (await response.json().catch(() => undefined)) as { errcode?: unknown; errmsg?: unknown } | undefined;
  if (String(answer?.errcode) === '0') return;
  throw new Error(
    answer ? `error ${String(answer.errcode)}: ${String(answer.errmsg).slice(0, 200)}` : 'the answer is not JSON',
  );
}

function cutToBytes(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

export function webhookChannel(options: WebhookOptions): Channel {
  return {
    name: 'the webhook',
    destination: options.url,
    readByPeople: false,
    async send([alert], signal): Promise<void> {
      const response = await post(options.url, { ...alert, text: messageFor([alert!]).text }, options, signal);
      await response.body?.cancel();
    },
  };
}

export function dingtalkChannel(options: DingtalkOptions, clock: Clock): Channel {
  const { webhook, secret, keyword } = options;
  return {
    name: 'DingTalk',
    destination: webhook,
    readByPeople: true,
    send(alerts, signal): Promise<void> {
      const url = new URL(webhook);
      if (secret) {
        const timestamp = String(clock.now());
        url.searchParams.set('timestamp', timestamp);
        url.searchParams.set('sign', createHmac('sha256', secret).update(`${timestamp}\n${secret}`).digest('base64'));
      }
      return tellRobot(url, cutToBytes((keyword ?? '') + messageFor(alerts).text, DINGTALK_BYTES), options, signal);
    },
  };
}

export function wechatChannel(options: DingtalkOptions): Channel {
  return {
    name: 'WeCom',
    destination: options.webhook,
    readByPeople: true,
    send(alerts, signal): Promise<void> {
      // WeCom would turn `<@user>` into a mention and `<a href>` into a link.
      const content = messageFor(alerts).text.replace(/<(?=@|a\s)/gi, '‹');
      return tellRobot(options.webhook, cutToBytes(content, WECHAT_BYTES), options, signal);
    },
  };
}
