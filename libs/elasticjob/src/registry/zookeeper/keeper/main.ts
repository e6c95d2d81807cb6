// The keeper process. It lives as long as the application's end of the IPC channel, and a moment more.
import { describeError } from '../../../support/describe-error.js';
import { Outbox } from '../outbox.js';
import type { FromKeeper, ToKeeper } from '../protocol.js';
import { type Driver, loadDriver } from './driver.js';
import { Keeper } from './keeper.js';

/** Replies trickle in one by one, and to wake the application for each costs a fifth of a busy machine. */
const GATHER_MILLISECONDS = 2;

function main(): void {
  // These reach a whole process group or service, and the application needs its session while it drains.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR2']) process.on(signal, () => undefined);

  const outbox: Outbox<FromKeeper> = new Outbox(
    (batch) => process.send!(batch, () => undefined),
    (flush) => setTimeout(flush, GATHER_MILLISECONDS),
  );
  const exit = (): void => {
    outbox.flush();
    // This callback follows those of all earlier messages, or comes at once if the application is gone.
    process.send!([], () => process.exit(0));
  };

  let driver: Driver;
  try {
    driver = loadDriver();
  } catch (error) {
    const fix =
      'Install a C++ compiler, make and Python, allow the install script of "zookeeper", and run: npm rebuild zookeeper';
    const cause = describeError(error).message.trim().split('\n')[0];
    outbox.add([
      'ended',
      'MISSING_PACKAGE',
      `the native part of the package "zookeeper" did not load (${cause}). ${fix}`,
    ]);
    return exit();
  }

  let keeper: Keeper | undefined;
  process.on('message', (messages: ToKeeper[]) => {
    const [first] = messages;
    if (first?.[0] === 'start') keeper = new Keeper(driver, first[1], first[2], outbox, exit);
    keeper?.receive(messages);
  });
  const applicationDied = (): void => (keeper ? keeper.applicationDied() : exit());
  if (process.connected) process.on('disconnect', applicationDied);
  else setImmediate(applicationDied);
}

main();
