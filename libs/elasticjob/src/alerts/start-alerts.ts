import type { ResolvedAlertOptions } from '../config/alert-options.js';
import type { ObservedInstance } from '../history/observed-instance.js';
import { repeat } from '../history/repeat.js';
import type { ElasticJobEvent } from '../listener/events.js';
import type { Cancel } from '../support/clock.js';
import { settlesWithin } from '../support/waiting.js';
import type { AlertHandler, JobErrorHandler } from './alert.js';
import { emailChannel } from './channels/email-channel.js';
import { handlerChannel } from './channels/handler-channel.js';
import { dingtalkChannel, webhookChannel, wechatChannel } from './channels/http-channels.js';
import { errorHandling } from './error-handler.js';
import { Incidents } from './incidents.js';
import { LoneInstance } from './lone-instance.js';
import { reportOutcome } from './report-outcome.js';
import { Routes } from './routes.js';
import { Watchdog } from './watchdog.js';

export interface Alerts {
  /** Adds a channel for all jobs. */
  addHandler(handler: AlertHandler): void;
  /** Applies a `jobErrorHandlerType`. With no job name, to every job that has none of its own. */
  setErrorHandler(
    jobName: string | undefined,
    type: string | JobErrorHandler | undefined,
    props: Readonly<Record<string, string>>,
  ): Promise<void>;
  /** Starts the watchdog. Connecting to the registry does too, so only a client has to call this. */
  start(): void;
  /** Sends what is waiting, for a few seconds at most. */
  close(): Promise<void>;
}

const CLOSE_INCIDENTS_MILLISECONDS = 1_000;
const CLOSE_CHANNELS_MILLISECONDS = 3_000;

/** Logs failed runs, and alerts once there is a channel. Without one it sets no timer and leaves the registry alone. */
export async function startAlerts(options: ResolvedAlertOptions, instance: ObservedInstance): Promise<Alerts> {
  const { clock, logger, events } = instance;
  const routes = new Routes(clock, logger);
  if (options.email) routes.addCommon(await emailChannel(options.email));
  if (options.dingtalk) routes.addCommon(dingtalkChannel(options.dingtalk, clock));
  if (options.wechat) routes.addCommon(wechatChannel(options.wechat));
  if (options.webhook) routes.addCommon(webhookChannel(options.webhook));

  const incidents = new Incidents(routes, options, instance);
  const watchdog = new Watchdog(options, incidents, instance);
  const loneInstance = new LoneInstance(options.instanceGraceMilliseconds, incidents, clock);
  const handlers: AlertHandler[] = [];
  let stopWatchdog: Cancel | undefined;
  let started = false;

  function watch(): void {
    if (!started || routes.isEmpty) return;
    stopWatchdog ??= repeat(clock, options.watchdogIntervalMilliseconds, () => watchdog.look());
    // Without a session there is nothing to watch, and the next one comes with an event.
    if (/^connect/.test(instance.engine().status().registry)) incidents.watch().catch(() => undefined);
  }

  function start(): void {
    started = true;
    watch();
  }

  function addHandler(handler: AlertHandler): void {
    if (handlers.includes(handler)) return;
    routes.addCommon(handlerChannel(handler, handlers));
    handlers.push(handler);
    watch();
  }
  for (const handler of options.handlers) if (typeof handler !== 'function') addHandler(handler);

  function hear(event: ElasticJobEvent): void {
    if (event.type === 'run-finished') reportOutcome(event.outcome, routes, incidents, logger);
    else if (event.type === 'registry' || event.type === 'joined') start();
    else if (event.type === 'members-changed' && !routes.isEmpty) {
      loneInstance.membersChanged(event.jobName, event.count, event.previous, event.instanceId);
    } else if (event.type === 'problem') {
      const item = event.kind === 'overdue' ? event.shardingItem : undefined;
      incidents.report({ kind: event.kind, jobName: event.jobName, item, detail: event.message });
    }
  }
  const subscription = events.events$.subscribe(hear);

  return {
    addHandler,
    start,
    async setErrorHandler(jobName, type, props): Promise<void> {
      routes.setHandling(jobName, await errorHandling(jobName, type, props, clock));
      watch();
    },
    async close(): Promise<void> {
      started = false;
      subscription.unsubscribe();
      stopWatchdog?.();
      loneInstance.close();
      await settlesWithin(clock, CLOSE_INCIDENTS_MILLISECONDS, incidents.close());
      await routes.close(CLOSE_CHANNELS_MILLISECONDS);
    },
  };
}
