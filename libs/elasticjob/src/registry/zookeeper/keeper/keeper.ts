import { setTimeout as sleep } from 'node:timers/promises';
import { systemClock } from '../../../support/clock.js';
import type { Outbox } from '../outbox.js';
import {
  type Credentials,
  type FromKeeper,
  type Handover,
  type KeeperSettings,
  PINGS_PER_TIMEOUT,
  type ToKeeper,
  trackMembership,
} from '../protocol.js';
import { CallWindow } from './call-window.js';
import { Drafts } from './drafts.js';
import { CODE, type Driver, type DriverStat } from './driver.js';
import { completed, type Link } from './link.js';
import { type ProbeResult, writeProbe } from './probe.js';
import { ProtectedTree } from './protected-tree.js';
import { ServerFinder } from './server-finder.js';
import { ServerView } from './server-view.js';
import { OpenTree, type Tree } from './tree.js';

const LEASE_SHARE_OF_TIMEOUT = 2 / 3;
const PROBES_PER_TIMEOUT = 6;
const LEAST_WAIT_FOR_PROBE = 1_500;
const CLOSE_MILLISECONDS = { connected: 2_000, disconnected: 300 };

interface Attachment {
  readonly number: number;
  readonly link: Link;
  readonly calls: CallWindow;
  /** The application knows of this attachment, so its calls are meant for it. */
  resumed: boolean;
}

/** Holds one session for the application, across connections, and ends it when the application closes it or dies. */
export class Keeper {
  private readonly finder: ServerFinder;
  private readonly view: ServerView;
  private readonly membership: Set<string>;
  private readonly processGroups: Set<number>;
  private credentials: Credentials | undefined;
  private attachment: Attachment | undefined;
  private attachments: number = 0;
  private established: boolean;
  private heardAt: number = systemClock.monotonic();
  private withdrawn: boolean = false;
  private leaving: boolean = false;

  constructor(
    driver: Driver,
    private readonly settings: KeeperSettings,
    handover: Handover,
    private readonly outbox: Outbox<FromKeeper>,
    private readonly exit: () => void,
  ) {
    this.finder = new ServerFinder(driver, settings, handover.lastServer, (trouble) =>
      outbox.send(['trouble', trouble]),
    );
    this.view = new ServerView(handover.highWater, (offset) => outbox.add(['clock', offset]));
    this.membership = new Set(handover.membership);
    this.processGroups = new Set(handover.processGroups);
    this.credentials = handover.credentials;
    this.established = !!handover.credentials;
    void this.attach();
  }

  receive(messages: ToKeeper[]): void {
    this.heardAt = systemClock.monotonic();
    this.withdrawn = false;
    for (const message of messages) this.handle(message);
  }

  /** Its children go first: once the session is closed, another instance starts the same work. */
  applicationDied(): void {
    for (const group of this.processGroups) {
      try {
        process.kill(process.platform === 'win32' ? group : -group, 'SIGKILL');
      } catch {
        // It has ended already.
      }
    }
    this.attachment?.calls.discardWaiting();
    this.leave();
  }

  private handle(message: ToKeeper): void {
    switch (message[0]) {
      case 'start':
        return;
      case 'resume':
        if (this.attachment?.number === message[1]) this.attachment.resumed = true;
        return;
      case 'guard':
        return void this.processGroups.add(message[1]);
      case 'unguard':
        return void this.processGroups.delete(message[1]);
      case 'ping':
        return this.outbox.send(['pong', systemClock.monotonic()]);
      case 'close':
        return this.leave();
      default:
        if (!this.attachment?.resumed || this.leaving) return;
        trackMembership(this.membership, message);
        this.attachment.calls.add(message);
    }
  }

  private async attach(): Promise<void> {
    const link = await this.finder.find(this.credentials, this.leaving ? 'first' : 'last');
    if (link === 'expired') {
      this.outbox.send(['ended', 'REGISTRY_UNAVAILABLE', 'the session has expired']);
      return this.exit();
    }
    this.credentials = link.credentials;
    link.onLost = () => {
      this.attachment = undefined;
      this.outbox.send(['detached']);
      void this.attach();
    };
    // A request to close can be lost without a sign, so it is repeated until a server says that the session is gone.
    if (this.leaving) return link.closeSession();

    // A message waits for company only while more answers are due.
    const report = (message: FromKeeper): void => (calls.isIdle ? this.outbox.send(message) : this.outbox.add(message));
    link.onChange = (change, path) => report(['change', change, path]);
    const calls = new CallWindow(this.treeOn(link), (call, answer) => {
      trackMembership(this.membership, call, answer);
      report(answer);
    });
    this.attachment = { number: ++this.attachments, link, calls, resumed: false };
    await this.keepLease(this.attachment, link.timeoutMilliseconds);
  }

  private treeOn(link: Link): Tree {
    const open = new OpenTree(link, (stat) => this.view.noteWrite(stat));
    return this.settings.digest ? new ProtectedTree(open, new Drafts(link, () => this.view.serverTime())) : open;
  }

  /** No call is served before the first probe: only a write brings a newly chosen server up to date. */
  private async keepLease(attachment: Attachment, timeout: number): Promise<void> {
    const { link } = attachment;
    const tree = this.treeOn(link);
    const isCurrent = (): boolean => this.attachment === attachment && !this.leaving;
    let announced = false;
    for (let renewedAt = systemClock.monotonic(); isCurrent(); await sleep(timeout / PROBES_PER_TIMEOUT)) {
      const result = await this.probe(attachment, tree, timeout);
      if ('refusal' in result) {
        // Running work gets the time that a lost lease gives it before the session ends.
        if (!this.established || systemClock.monotonic() - renewedAt > timeout) return this.fail(result.refusal);
        this.outbox.send(['trouble', result.refusal]);
        continue;
      }
      if (!this.view.noteProbe(result.stat, result.sentAt)) {
        return this.fail(
          'the server has lost acknowledged writes, as after a restore from a backup, so the session was ended',
        );
      }
      if (!announced) this.outbox.add(['attached', attachment.number, link.credentials, timeout, link.server]);
      announced = this.established = true;
      renewedAt = result.sentAt;
      this.outbox.send(['lease', renewedAt + timeout * LEASE_SHARE_OF_TIMEOUT, this.view.highWater]);
      if (systemClock.monotonic() - this.heardAt > timeout * (1 + 1 / PINGS_PER_TIMEOUT))
        await this.withdraw(attachment);
    }
  }

  /**
   * The driver would wait for a silent server until the lease is gone, and only exiting frees the session from it. That
   * helps if there is another server, and an application that is awake to start the next keeper.
   */
  private async probe(attachment: Attachment, tree: Tree, timeout: number): Promise<ProbeResult> {
    let answered = false;
    const moveOn = (): void => {
      const awake = systemClock.monotonic() - this.heardAt < (2 * timeout) / PINGS_PER_TIMEOUT;
      if (answered || this.attachment !== attachment || this.leaving || !awake || !this.finder.hasAlternative) return;
      this.outbox.send(['trouble', `${attachment.link.server} has stopped answering writes; moving to another server`]);
      this.exit();
    };
    const cancel = systemClock.after(Math.max(timeout / 3, LEAST_WAIT_FOR_PROBE), () => setImmediate(moveOn));
    const result = await writeProbe(attachment.link, tree, this.settings.root);
    answered = true;
    cancel();
    return result;
  }

  private async withdraw({ link, calls }: Attachment): Promise<void> {
    if (!this.withdrawn) this.outbox.send(['withdrawn']);
    this.withdrawn = true;
    const remove = async (path: string): Promise<void> => {
      const { code, first: stat } = await completed<DriverStat, unknown>((done) => link.exists(path, false, done));
      if (code === CODE.ok && stat.createdInThisSession)
        await completed((done) => link.remove(path, stat.version, done));
      this.membership.delete(path);
    };
    // An application that wakes now must not join again before it has left.
    await calls.holdDuring(async () => void (await Promise.all([...this.membership].map(remove))));
  }

  private fail(reason: string): void {
    this.outbox.send(['ended', 'REGISTRY_UNAVAILABLE', reason]);
    this.attachment?.calls.discardWaiting();
    this.leave();
  }

  private leave(): void {
    if (this.leaving) return;
    this.leaving = true;
    if (!this.credentials) return this.exit();
    const { attachment } = this;
    systemClock.after(CLOSE_MILLISECONDS[attachment ? 'connected' : 'disconnected'], this.exit);
    attachment?.calls.whenIdle(() => attachment.link.closeSession());
  }
}
