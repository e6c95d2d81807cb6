import type { Alert } from '../alert.js';

export interface Channel {
  /** For the log. Holds no secret. */
  readonly name: string;
  /** The same on every instance that tells the same recipients. Only its hash is stored. */
  readonly destination: string;
  /** People get a flood of alerts as one list. Programs get them one by one. */
  readonly readByPeople: boolean;
  /** Rejects with a message that holds no secret. */
  send(alerts: readonly Alert[], signal: AbortSignal): Promise<void>;
}
