export type Prepared = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** Runs work once `prepare` has succeeded. After any failure it prepares again: the database may come back empty. */
export function prepared(prepare: () => Promise<void>): Prepared {
  let ready: Promise<void> | undefined;
  return async (work) => {
    try {
      await (ready ??= prepare());
      return await work();
    } catch (error) {
      ready = undefined;
      throw error;
    }
  };
}
