/** Options that would make a child fight the application for a port or never exit. */
const NOT_INHERITED = /^--(inspect|watch)/;
const TEST_RUNNER = /[\\/]node_modules[\\/](\.bin[\\/])?(jest|vitest|tinypool|mocha)/;

export interface ApplicationCommand {
  readonly nodeOptions: readonly string[];
  /** The entry file and its arguments. */
  readonly entry: readonly string[];
}

/**
 * Node's arguments for starting this application again, which is the one way to its root module that also works in
 * a bundle or under a loader. Undefined when the entry is not the application's: a REPL, or a test runner.
 */
export function applicationCommand(): ApplicationCommand | undefined {
  const entry = process.argv.slice(1);
  if (!entry[0] || TEST_RUNNER.test(entry[0])) return undefined;
  return { nodeOptions: process.execArgv.filter((option) => !NOT_INHERITED.test(option)), entry };
}
