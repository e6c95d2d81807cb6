export { createApiToken, hashPassword } from './auth/credentials.js';
export type { ConsoleIdentity, ConsoleOptions, ConsoleRole, ConsoleToken, ConsoleUser } from './console-options.js';
export { ElasticJobConsoleModule } from './nest/console.module.js';
export type { ConsoleMount, MountedConsoleOptions } from './nest/mount-options.js';
export { type RunningConsole, type StandaloneConsoleOptions, startConsole } from './standalone.js';
