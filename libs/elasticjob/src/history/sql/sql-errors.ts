/** `code` is PostgreSQL's SQLSTATE, or a name in MySQL and SQLite. */
interface DriverError {
  code?: string;
  sqlState?: string;
}

function isDuplicate(error: unknown): boolean {
  return /^(23505|ER_DUP_ENTRY|SQLITE_CONSTRAINT_(UNIQUE|PRIMARYKEY))$/.test((error as DriverError).code ?? '');
}

/** Whether the same statement may pass at once, now that the writer that it met is done. */
function lostRace(error: unknown): boolean {
  return isDuplicate(error) || /^(40001|40P01|ER_LOCK_DEADLOCK)$/.test((error as DriverError).code ?? '');
}

/** Bad data, a broken constraint or a trigger's veto. Anything else is taken for an outage, which drops nothing. */
export function blamesRow(error: unknown): boolean {
  const { code = '', sqlState = code } = error as DriverError;
  if (isDuplicate(error)) return false;
  return (
    /^(22|23|45|54|P0)\w{3}$/.test(sqlState) ||
    /^(SQLITE_(CONSTRAINT|TOOBIG|MISMATCH)|ER_(CHECK_CONSTRAINT_VIOLATED|NET_PACKET_TOO_LARGE))/.test(code)
  );
}

const RACE_TRIES = 4;

export async function retryRaces<Result>(work: (isRetry: boolean) => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await work(tries > 1);
    } catch (error) {
      if (tries === RACE_TRIES || !lostRace(error)) throw error;
    }
  }
}

/** Whether the database itself said no, so that the statement surely had no effect. */
export function wasRefused(error: unknown): boolean {
  return 'severity' in (error as object) || /^(ER|SQLITE)_/.test((error as DriverError).code ?? '');
}
