import { LIMITS } from '../support/limits.js';
import type { JobSettings } from './job-settings.js';
import { SCHEDULE_KEYS } from './merge-options.js';
import { refusal, type Subject } from './parse-options.js';

/** The rules that span several options, and the limits on size. */
export function checkJobSettings(settings: JobSettings, subject: Subject): void {
  const oversize = sizeProblem(settings);
  if (oversize) throw refusal(subject, oversize, { pastLimit: true });
  const problem = scheduleProblem(settings, subject.job) ?? shardProblem(settings);
  if (problem) throw refusal(subject, problem);
}

function sizeProblem({ jobParameter, shardingItemParameters, ...others }: JobSettings): string | undefined {
  const parts: [string, string, number][] = [
    ['jobParameter', jobParameter, LIMITS.parameterBytes],
    ['shardingItemParameters', Object.values(shardingItemParameters).join(''), LIMITS.itemParametersBytes],
    ['the total of description, props and the other options', JSON.stringify(others), LIMITS.settingsBytes],
  ];
  for (const [what, text, limit] of parts) {
    const bytes = Buffer.byteLength(text);
    if (bytes > limit) return `${what} is ${bytes} bytes, and the limit is ${limit}.`;
  }
  return undefined;
}

function scheduleProblem(settings: JobSettings, name: string | undefined): string | undefined {
  const schedules = SCHEDULE_KEYS.filter((key) => settings[key] !== undefined)
    .map((key) => `${key} (${JSON.stringify(settings[key])})`)
    .join(' and ');
  if (SCHEDULE_KEYS.filter((key) => settings[key] !== undefined).length > 1) {
    return `${schedules} cannot be combined. A job has one schedule.`;
  }
  if (settings.dependsOn.some((parent) => parent === name)) {
    return `dependsOn cannot name the job itself: that is the cycle ${name} -> ${name}.`;
  }
  if (schedules && settings.dependsOn.length > 0) {
    return (
      `${schedules} cannot be combined with dependsOn (${settings.dependsOn.join(', ')}). ` +
      'A job that depends on others runs when they have succeeded, and has no schedule of its own.'
    );
  }
  return undefined;
}

function shardProblem(settings: JobSettings): string | undefined {
  if (settings.broadcast) {
    // The count follows the cluster, so no item is out of range.
    if (!settings.failover) return undefined;
    const option = settings.resumable ? 'resumable' : 'failover';
    return `broadcast and ${option} cannot both be true: each shard belongs to one instance. Turn one off.`;
  }
  const count = settings.shardingTotalCount;
  const itemsByOption = {
    shardingItemParameters: Object.keys(settings.shardingItemParameters).map(Number),
    shardPlacements: settings.shardPlacements.flatMap(({ items }) => items),
  };
  for (const [option, items] of Object.entries(itemsByOption)) {
    const stray = items.find((item) => item >= count);
    if (stray === undefined) continue;
    return (
      `${option} names item ${stray}, but shardingTotalCount is ${count}, so items run from 0 to ${count - 1}. ` +
      `Change ${option} and shardingTotalCount together.`
    );
  }
  const placed = itemsByOption.shardPlacements.toSorted((a, b) => a - b);
  const twice = placed.find((item, index) => item === placed[index + 1]);
  return twice === undefined ? undefined : `shardPlacements names item ${twice} twice. Place each item once.`;
}
