import { copyFileSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { check, violations } from '../checker/check.js';
import type { Evidence, Findings } from '../checker/evidence.js';
import { Dice } from './dice.js';
import { ENSEMBLE_FAULTS, type Fault, HOST_FAULTS, ROLLING_RESTART } from './faults.js';
import { Host } from './host.js';
import { Operator } from './operator.js';
import type { Cluster } from './rig/cluster.js';
import type { Services } from './services.js';
import { gatherEvidence } from './verdict.js';
import { JOB_NAMES, MAY_RESTART, mixedJobs } from './workload.js';

export interface RoundOptions {
  readonly seed: number;
  /** Faults go on until there have been this many, and for at least `seconds`. */
  readonly faults: number;
  readonly seconds: number;
  readonly hosts: number;
  /** Of all jobs together, so about the number of slots a second. */
  readonly shards: number;
  onFault?(kind: string): void;
}

export interface RoundResult {
  /** The kind of each. */
  readonly faults: string[];
  readonly triggers: number;
  readonly layoutChanges: number;
  readonly evidence: Evidence;
  readonly findings: Findings;
  /** What did not come back by itself. */
  readonly unhealed: string[];
  readonly violations: string[];
}

/** Runs the mix of jobs under faults, lets the cluster recover, and judges what happened. */
export async function runRound(services: Services, options: RoundOptions): Promise<RoundResult> {
  const { ensemble } = services;
  const cluster = services.newCluster(mixedJobs(options.shards));
  const hosts = await Promise.all(Array.from({ length: options.hosts }, () => Host.create(cluster, ensemble)));
  try {
    const [client] = await Promise.all([cluster.startClient(), ...hosts.map((host) => host.boot())]);
    const from = Date.now();
    const operator = new Operator(client, new Dice(options.seed, 'operator'), options.shards);
    const faults = await inflictFaults({ services, cluster, hosts, operator }, options);

    const expected = { jobNames: JOB_NAMES, mayRestart: MAY_RESTART, from };
    const { evidence, unhealed } = await gatherEvidence({ ensemble, cluster, client }, expected);
    const findings = check(evidence);
    findings.unaccounted.push(...operator.unaccounted(evidence.outcomes));
    const found = [...violations(findings), ...unhealed.map((text) => `unhealed: ${text}`)];
    if (found.length > 0) keepForStudy(cluster, { violations: found, ...evidence });
    const { triggers, layoutChanges } = operator;
    return { faults, triggers: triggers.length, layoutChanges, evidence, findings, unhealed, violations: found };
  } catch (error) {
    keepForStudy(cluster, {});
    throw error;
  } finally {
    await cluster.close();
    await Promise.all(hosts.map((host) => host.stop()));
  }
}

async function inflictFaults(
  { services, cluster, hosts, operator }: { services: Services; cluster: Cluster; hosts: Host[]; operator: Operator },
  options: RoundOptions,
): Promise<string[]> {
  const session = services.sessionTimeoutMilliseconds;
  const inflicted: string[] = [];
  let mishaps = 0;
  const end = performance.now() + options.seconds * 1000;
  const over = new AbortController();

  async function repeat(rest: () => number, act: () => Promise<void>): Promise<void> {
    while (await sleep(rest(), true, { signal: over.signal }).catch(() => false)) {
      // It counts against the product, but must not cost the verdict on all the rest.
      await act().catch((error: Error) => {
        mishaps++;
        cluster.journal.add('mishap', { message: error.stack });
      });
      if (inflicted.length + mishaps >= options.faults && performance.now() >= end) over.abort();
    }
  }

  function torment<Victim>(name: string, victim: Victim, faults: Fault<Victim>[], longestRest: number): Promise<void> {
    const dice = new Dice(options.seed, name);
    const deck = dice.deal(faults.flatMap((fault) => Array<Fault<Victim>>(fault.weight).fill(fault)));
    return repeat(
      () => dice.between(longestRest / 10, longestRest),
      async () => {
        const { kind, inflict } = deck.next().value;
        // From well within the lease to well past the session.
        const milliseconds = dice.between(session / 10, session * 2);
        const act = () => {
          cluster.journal.add('fault', { kind, milliseconds, on: name });
          return inflict(victim, milliseconds, dice);
        };
        if ((await (victim instanceof Host ? victim.inTurn(act) : act())) === false) return;
        inflicted.push(kind);
        options.onFault?.(kind);
      },
    );
  }

  // A short round must meet the rare faults too.
  const rarely = (milliseconds: number): number => Math.min(milliseconds, options.seconds * 300);
  await Promise.all([
    ...hosts.map((host, index) => torment(`host ${index}`, host, HOST_FAULTS, 1.5 * session)),
    torment('ensemble', services.ensemble, ENSEMBLE_FAULTS, rarely(40_000)),
    torment('deploys', hosts, [ROLLING_RESTART], rarely(120_000)),
    repeat(
      () => 700,
      () => operator.act(),
    ),
  ]).finally(() => over.abort());
  return inflicted;
}

function keepForStudy({ journal }: Cluster, evidence: object): void {
  const folder = mkdtempSync(join(tmpdir(), 'elasticjob-chaos-'));
  copyFileSync(journal.path, join(folder, 'journal.jsonl'));
  writeFileSync(join(folder, 'evidence.json'), JSON.stringify(evidence));
  console.error(`The journal and the evidence are kept in ${folder}`);
}
