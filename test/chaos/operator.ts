import type { ShardOutcome } from 'nestjs-elasticjob';
import { groupBy } from '../checker/check.js';
import type { Dice } from './dice.js';
import type { Application } from './rig/application.js';
import { JOB_NAMES, layout, shardsOf } from './workload.js';

/** Triggers jobs and changes their layout from a client process, while the faults go on. */
export class Operator {
  readonly triggers: { jobName: string; id: string }[] = [];
  layoutChanges = 0;
  private actions = 0;

  constructor(
    private readonly client: Application,
    private readonly dice: Dice,
    private readonly shards: number,
  ) {}

  async act(): Promise<void> {
    const jobName = this.dice.pick(JOB_NAMES);
    const action = ++this.actions;
    try {
      if (action % 4 > 0) {
        this.triggers.push({
          jobName,
          id: await this.client.call('trigger', jobName, { parameter: `trigger-${action}` }),
        });
      } else {
        const usual = shardsOf(jobName, this.shards);
        await this.client.call(
          'update',
          jobName,
          layout(`layout-${action}`, this.dice.between(usual / 2, usual * 1.5)),
        );
        this.layoutChanges++;
      }
    } catch (error) {
      if ((error as { code?: string }).code !== 'REGISTRY_UNAVAILABLE') throw error;
    }
  }

  /** The checker knows fire times, but not which triggers were acknowledged. */
  unaccounted(outcomes: ShardOutcome[]): string[] {
    const finals = groupBy(
      outcomes.filter(({ final }) => final),
      ({ firingId }) => firingId,
    );
    return this.triggers.flatMap(({ jobName, id }) => {
      const ends = finals.get(id) ?? [];
      const whole = ends.length > 0 && ends.length >= ends[0]!.shardingTotalCount;
      return whole
        ? []
        : `${jobName} trigger ${id} has ${ends.length} of ${ends[0]?.shardingTotalCount ?? 'its'} outcomes`;
    });
  }
}
