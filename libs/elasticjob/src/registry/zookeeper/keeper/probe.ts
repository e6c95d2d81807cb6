import { systemClock } from '../../../support/clock.js';
import { ANY_VERSION } from '../../registry.js';
import { CODE, type DriverStat } from './driver.js';
import { completed, type Link } from './link.js';
import { answerFor, ask, type Tree } from './tree.js';

export type ProbeResult = { stat: DriverStat; sentAt: number } | { refusal: string };

/**
 * Writes to the session's own ephemeral node. Only a write proves that the session lives: a server that is cut off from
 * its ensemble goes on answering reads.
 */
export async function writeProbe(link: Link, tree: Tree, root: string): Promise<ProbeResult> {
  const path = `${root}/_cluster/probes/${link.credentials.id}`;
  for (;;) {
    const sentAt = systemClock.monotonic();
    const { code, text, first } = await completed<DriverStat, unknown>((done) => link.set(path, '', ANY_VERSION, done));
    if (code === CODE.ok) return { stat: first, sentAt };
    const refusal =
      code === CODE.noNode ? await build(tree, path) : `cannot write ${path}: ${answerFor(code, text)[2]}`;
    if (refusal) return { refusal };
  }
}

/** Creates the probe and its ancestors, the namespace among them. Returns the reason if that is refused. */
async function build(tree: Tree, probePath: string): Promise<string | undefined> {
  let path = '';
  for (const name of probePath.split('/').slice(1)) {
    path += `/${name}`;
    // Creating is refused, even of a node that exists, where an ancestor belongs to someone else.
    if ((await ask(tree, ['exists', path, false]))[1] !== null) continue;
    const answer = await ask(tree, ['create', path, '', path === probePath ? 'ephemeral' : 'persistent']);
    if (answer[0] === 'error') return `cannot create ${path}: ${answer[2]}`;
  }
  return undefined;
}
