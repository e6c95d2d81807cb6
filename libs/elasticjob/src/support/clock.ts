export type Cancel = () => void;

/** All time comes from here, so that a test can run a whole cluster on a virtual clock. */
export interface Clock {
  /** Wall time in epoch milliseconds. It may step either way. */
  now(): number;
  /** Milliseconds that only rise, on a scale shared by the processes of one host. */
  monotonic(): number;
  /** Calls back once, after about this many monotonic milliseconds. */
  after(milliseconds: number, callback: () => void): Cancel;
}

/** Node fires a longer timeout at once. */
const LONGEST_TIMEOUT = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic(): number {
    const [seconds, nanoseconds] = process.hrtime();
    return seconds * 1e3 + nanoseconds / 1e6;
  },
  after(milliseconds: number, callback: () => void): Cancel {
    let timeout: NodeJS.Timeout;
    const wait = (left: number): void => {
      timeout =
        left > LONGEST_TIMEOUT ? setTimeout(wait, LONGEST_TIMEOUT, left - LONGEST_TIMEOUT) : setTimeout(callback, left);
    };
    wait(Math.max(0, milliseconds));
    return () => clearTimeout(timeout);
  },
};
