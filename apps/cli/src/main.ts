#!/usr/bin/env node
import { CommanderError } from 'commander';
import { EXIT, exitCodeOf } from './exit-codes.js';
import { createProgram } from './program.js';
import { printError } from './output/print.js';

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', () => undefined);

const program = createProgram();
try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  } else {
    process.exitCode = exitCodeOf(error);
    printError(error, program.opts());
  }
}
