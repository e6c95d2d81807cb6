import { parentOf } from './paths.js';
import { ANY_VERSION, type CreateMode, ReplyLostError, type Session, type Stat, type Watcher } from './registry.js';

/** Repeats a write whose reply was lost. Only for writes that do no harm when they happen twice. */
export async function repeatIfLost<Result>(write: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await write();
    } catch (error) {
      if (!(error instanceof ReplyLostError)) throw error;
    }
  }
}

/** Reads and watches a node that is seldom there. Its absence then costs one request, not two. */
export async function readIfPresent<Value>(
  session: Session,
  path: string,
  watcher: Watcher,
  read: () => Promise<Value>,
): Promise<Value | undefined> {
  return (await session.exists(path, watcher)) && read();
}

export interface CreateOptions {
  readonly mode?: CreateMode;
  /** Missing parents are made only below this path, so that a late write cannot bring back a removed tree. */
  readonly below?: string;
}

/** Creates a node and its parents. After a lost reply, `exists` may mean this very call's node. */
export async function createNode(
  session: Session,
  path: string,
  data = '',
  { mode = 'persistent', below = '/' }: CreateOptions = {},
): Promise<'created' | 'exists' | 'no-parent'> {
  for (;;) {
    const result = await repeatIfLost(() => session.create(path, data, mode));
    if (result !== 'no-parent') return result === 'exists' ? result : 'created';
    const parent = parentOf(path);
    if (parent === below || (await createNode(session, parent, '', { below })) === 'no-parent') return 'no-parent';
  }
}

/** Writes a node whatever it held. For nodes with one writer, or whose content decides nothing. */
export async function putNode(
  session: Session,
  path: string,
  data: string,
  options?: CreateOptions,
): Promise<Stat | undefined> {
  for (;;) {
    const result = await repeatIfLost(() => session.set(path, data, ANY_VERSION));
    if (typeof result === 'object') return result;
    if ((await createNode(session, path, data, options)) === 'no-parent') return undefined;
  }
}

export async function removeNode(session: Session, path: string): Promise<void> {
  await repeatIfLost(() => session.remove(path, ANY_VERSION));
}

export async function removeTree(session: Session, path: string): Promise<void> {
  while ((await repeatIfLost(() => session.remove(path, ANY_VERSION))) === 'not-empty') {
    const children = (await session.children(path)) ?? [];
    await Promise.all(children.map((child) => removeTree(session, `${path}/${child}`)));
  }
}

/** One version-checked write. False when it was refused, or may have been: read the node and decide again. */
export async function trySet(session: Session, path: string, data: string, version: number): Promise<boolean> {
  try {
    return typeof (await session.set(path, data, version)) === 'object';
  } catch (error) {
    if (error instanceof ReplyLostError) return false;
    throw error;
  }
}

/**
 * Changes a node without undoing anyone else's write. `change` gets the data, if the node exists, and returns the
 * new data, or undefined to leave it. It is called again with its own result after a lost reply.
 */
export async function changeNode(
  session: Session,
  path: string,
  change: (data: string | undefined) => string | undefined,
  options?: CreateOptions,
): Promise<void> {
  for (;;) {
    const node = await session.get(path);
    const data = change(node?.data);
    if (data === undefined || data === node?.data) return;
    if (node) {
      if (await trySet(session, path, data, node.stat.version)) return;
    } else if ((await createNode(session, path, data, options)) !== 'exists') return;
  }
}
