import type { ProblemKind } from '../listener/events.js';

/** What an alert is about. */
export type AlertKind =
  | 'failed'
  | 'timed-out'
  | 'lost'
  | 'missed'
  | 'no-instances'
  | 'single-instance'
  /** A fire time is well past and no instance has taken it up. */
  | 'not-firing'
  | 'unreadable'
  | 'registry-unreachable'
  | ProblemKind;

/** One notice about an incident. Plain JSON; times are epoch milliseconds. */
export interface Alert {
  /** The same for all notices about one incident. */
  readonly incidentId: string;
  readonly state: 'firing' | 'reminder' | 'resolved';
  readonly kind: AlertKind;
  readonly namespace: string;
  readonly environment?: string;
  readonly jobName?: string;
  /** The shards that have not recovered. */
  readonly shardingItems: readonly number[];
  /** One line. */
  readonly title: string;
  /** What happened and where, with the error's stack. */
  readonly detail: string;
  readonly since: number;
  readonly time: number;
}

/** An alert channel of your own. It hears of each incident on one instance only. If it throws it is called again. */
export interface AlertHandler {
  handleAlert(alert: Alert): unknown;
}

/** A job's own `jobErrorHandlerType`: called in place of the log line, for every slot that has finally failed. */
export interface JobErrorHandler {
  handleException(jobName: string, cause: Error): unknown;
}
