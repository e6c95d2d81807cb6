/** One UTF-16 unit, in the form that JSON and double-quoted YAML both read. */
export function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
