import { Logger as NestLogger } from '@nestjs/common';
import type { Logger } from '../support/logger.js';

/** Writes through whichever logger the application uses. */
export function createNestLogger(): Logger {
  const logger = new NestLogger('ElasticJob');
  return {
    debug: (message) => logger.debug(message),
    log: (message) => logger.log(message),
    warn: (message) => logger.warn(message),
    error: (message, stack) => (stack ? logger.error(message, stack) : logger.error(message)),
  };
}
