import { distance } from 'fastest-levenshtein';
import { squash } from './plain-values.js';

/** The candidate that a mistyped name most likely stands for, if any is close. */
export function nearest(name: string, candidates: readonly string[]): string | undefined {
  const typed = squash(name).slice(0, 200);
  const [best] = candidates
    .map((candidate) => ({ candidate, edits: distance(typed, squash(candidate)) }))
    .sort((a, b) => a.edits - b.edits);
  if (best && best.edits <= Math.max(2, typed.length / 2.5)) return best.candidate;
  // `timeout` is many edits from `timeoutMilliseconds`.
  return typed.length < 4 ? undefined : candidates.find((candidate) => squash(candidate).includes(typed));
}
