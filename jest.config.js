import { swcOptions } from './scripts/swc-options.js';

export default {
  roots: ['<rootDir>/libs', '<rootDir>/apps', '<rootDir>/test'],
  testMatch: ['**/*.spec.ts'],
  // These two have commands of their own: they need Maven, or install whole applications.
  testPathIgnorePatterns: process.env.SUITE ? [] : ['/test/interop/', '/test/package/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', swcOptions('es6')] },
  moduleNameMapper: {
    '^nestjs-elasticjob$': '<rootDir>/libs/elasticjob/src/index.ts',
    '^nestjs-elasticjob/(console|testing)$': '<rootDir>/libs/$1/src/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  globalSetup: '<rootDir>/scripts/compile.js',
  testTimeout: 60_000,
  maxWorkers: 2,
  workerIdleMemoryLimit: '1GB',
};
