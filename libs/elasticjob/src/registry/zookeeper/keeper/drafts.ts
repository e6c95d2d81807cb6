/**
 * The driver creates every node open to all. So with a digest a node starts as a draft, which holds only a marker; it
 * is then protected, and only then given its data by a write at version 0. That write decides who created it.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { RegistryNode } from '../../registry.js';
import type { Answer, CreateCall } from '../protocol.js';
import { CODE, type DriverStat } from './driver.js';
import { completed, type Link } from './link.js';
import { answerFor, answerForCreate, CREATE_FLAGS } from './tree.js';

/** A YAML comment, so that Java's tools read a draft as an empty node. */
const MARKER = '# being created';
const ABANDONED_AFTER_MILLISECONDS = 1_000;

export function isDraft(node: RegistryNode): boolean {
  return node.stat.version === 0 && node.data === MARKER;
}

export class Drafts {
  constructor(
    private readonly link: Link,
    private readonly serverTime: () => number,
  ) {}

  async create([, wanted, data, mode]: CreateCall): Promise<Answer> {
    for (;;) {
      const made = await completed<string, unknown>((done) =>
        this.link.create(wanted, MARKER, CREATE_FLAGS[mode], done),
      );
      const path = made.code === CODE.ok ? made.first : wanted;
      if (made.code === CODE.nodeExists) {
        const found = await this.inspect(path);
        if (found === 'complete') return ['value', 'exists'];
        // Anyone may finish a persistent draft. An ephemeral one is bound to its session.
        if (found === 'absent' || mode !== 'persistent' || found.ephemeralOwner !== '0') {
          await this.settle(path);
          continue;
        }
      } else if (made.code !== CODE.ok) return answerForCreate(made.code, made.text);
      const answer = await this.finish(path, data, mode !== 'persistent');
      if (answer) return answer;
    }
  }

  /** Waits until the node is no draft. One that is abandoned is removed; a creator that was only slow starts again. */
  async settle(path: string, patience: number = ABANDONED_AFTER_MILLISECONDS): Promise<void> {
    const deadline = performance.now() + patience;
    for (let pause = 1; ; pause = Math.min(pause * 2, 100)) {
      const found = await this.inspect(path);
      if (typeof found === 'string') return;
      if (performance.now() >= deadline || this.serverTime() - found.ctime.getTime() > patience) break;
      await sleep(pause);
    }
    const children = await completed<string[] | null, unknown>((done) => this.link.children(path, false, done));
    await Promise.all((children.first ?? []).map((child) => this.settle(`${path}/${child}`, 0)));
    const { code } = await completed((done) => this.link.remove(path, 0, done));
    // Another session already uses it as a folder, or its parent allows no removal.
    if (code === CODE.notEmpty || code === CODE.noAuth) await this.finish(path, '', false);
  }

  /** Gives no answer if the draft was taken away, and the create must start again. */
  private async finish(path: string, data: string, ephemeral: boolean): Promise<Answer | undefined> {
    const locked = await completed((done) => this.link.protect(path, done));
    if (locked.code !== CODE.ok) return locked.code === CODE.noNode ? undefined : answerFor(locked.code, locked.text);
    const written = await completed<DriverStat, unknown>((done) => this.link.set(path, data, 0, done));
    if (written.code === CODE.noNode || written.code === CODE.badVersion) return undefined;
    if (written.code !== CODE.ok) return answerFor(written.code, written.text);
    if (ephemeral ? written.first.createdInThisSession : written.first.ephemeralOwner === '0')
      return ['value', { path }];
    // The draft had been replaced by another session's.
    await completed((done) => this.link.remove(path, written.first.version, done));
    return undefined;
  }

  private async inspect(path: string): Promise<DriverStat | 'complete' | 'absent'> {
    const { code, first, second } = await completed<DriverStat, Buffer | null>((done) =>
      this.link.get(path, false, done),
    );
    if (code === CODE.noNode) return 'absent';
    return code === CODE.ok && first.version === 0 && second?.toString() === MARKER ? first : 'complete';
  }
}
