import { InvalidArgumentError, Option } from 'commander';

export function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('Expected a number above 0.');
  return Number(text);
}

/** Some of these names, or all. */
export function someOf(flags: string, description: string, names: readonly string[]): Option {
  return new Option(flags, description).choices(names).default(names, 'all');
}
