import type { CreateMode, Stat } from '../../registry.js';
import type { Answer, Call, ReadCall, Value } from '../protocol.js';
import { CODE, type Completion, type DriverStat } from './driver.js';
import type { Link } from './link.js';

export const CREATE_FLAGS: Record<CreateMode, number> = {
  persistent: 0,
  ephemeral: 1,
  membership: 1,
  'ephemeral-sequential': 3,
};

const OUTCOMES: Record<number, string> = {
  [CODE.noNode]: 'absent',
  [CODE.badVersion]: 'conflict',
  [CODE.nodeExists]: 'exists',
  [CODE.notEmpty]: 'not-empty',
};

/** Carries out calls, and answers them in order. */
export interface Tree {
  run(call: Call, done: (answer: Answer) => void): void;
}

/** Each call goes straight to the server, whose own ordering is the contract's. */
export class OpenTree implements Tree {
  constructor(
    private readonly link: Link,
    private readonly onWrite: (stat: DriverStat) => void,
  ) {}

  run(call: Call, done: (answer: Answer) => void): void {
    switch (call[0]) {
      case 'set':
        return this.link.set(call[1], call[2], call[3], (code, text, stat) => {
          if (code !== CODE.ok) return done(answerFor(code, text));
          this.onWrite(stat);
          done(['value', toStat(stat)]);
        });
      case 'create':
        return this.link.create(call[1], call[2], CREATE_FLAGS[call[3]], (code, text, path) =>
          done(code === CODE.ok ? ['value', { path }] : answerForCreate(code, text)),
        );
      case 'remove':
        return this.link.remove(call[1], call[2], (code, text) =>
          done(code === CODE.ok ? ['value', 'removed'] : answerFor(code, text)),
        );
      default:
        return this.read(call, done);
    }
  }

  private read([operation, path, watch, presumed]: ReadCall, done: (answer: Answer) => void): void {
    // Only `exists` can watch an absent node. It goes out right behind the read: sent later, other calls would overtake it.
    // A read that follows a change, or presumes the node, is spared that call. If the node is absent, the reader is woken.
    const needsNode = watch && operation !== 'exists';
    const paired = needsNode && !this.link.wasJustSeen(path) && !presumed;
    let absent = false;
    const finish = (code: number, text: string, value: Value): void => {
      if (code === CODE.ok) done(['value', value]);
      else if (code !== CODE.noNode) done(answerFor(code, text));
      else if (paired) absent = true;
      else {
        done(['value', null]);
        if (needsNode) this.link.onChange('existence', path);
      }
    };
    if (operation === 'get') {
      this.link.get(path, watch, (code, text, stat, data) =>
        finish(code, text, stat && { data: data?.toString() ?? '', stat: toStat(stat) }),
      );
    } else if (operation === 'children') this.link.children(path, watch, finish);
    else this.link.exists(path, watch, (code, text, stat) => finish(code, text, stat && toStat(stat)));
    if (!paired) return;
    const watching: Completion = (code) => {
      if (!absent) return;
      done(['value', null]);
      // Created between the two.
      if (code !== CODE.noNode) this.link.onChange('existence', path);
    };
    this.link.exists(path, true, watching);
  }
}

/** What a code other than success means to the caller. */
export function answerFor(code: number, text: string): Answer {
  const outcome = OUTCOMES[code];
  if (outcome) return ['value', outcome];
  if (code === CODE.ephemeralParent) return ['error', 'INVALID_ARGUMENT', 'its parent is ephemeral'];
  const reason = code === CODE.noAuth ? 'not authorised. Check regCenter.digest and the ACL' : `${text} (code ${code})`;
  return ['error', 'REGISTRY_UNAVAILABLE', reason];
}

export function answerForCreate(code: number, text: string): Answer {
  return code === CODE.noNode ? ['value', 'no-parent'] : answerFor(code, text);
}

export function ask(tree: Tree, call: Call): Promise<Answer> {
  return new Promise((resolve) => tree.run(call, resolve));
}

function toStat(stat: DriverStat): Stat {
  return {
    version: stat.version,
    createdAt: stat.ctime.getTime(),
    modifiedAt: stat.mtime.getTime(),
    creationOrder: stat.czxid,
    childCount: stat.numChildren,
    owned: stat.createdInThisSession,
  };
}
