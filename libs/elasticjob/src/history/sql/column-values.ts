/** Text that every database takes: cut to length, with no NUL and no half of a character. */
export function text(value: string, length: number): string {
  const cut = value.length > length ? value.slice(0, length).replace(/[\ud800-\udbff]$/, '') : value;
  return cut.replace(/[\0\p{Surrogate}]/gu, '\ufffd');
}

export function optionalText(value: string | undefined, length: number): string | null {
  return value === undefined ? null : text(value, length);
}

export function whole(value: number): number {
  return Number.isFinite(value) ? Math.round(value) : 0;
}

/** The width of the columns that hold a namespace, a job's name, an instance's id or an actor. */
export const NAME_LENGTH = 255;
