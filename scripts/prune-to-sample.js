// For the Dockerfile: rewrites package.json so that `npm prune` keeps only what the sample needs to run.
import { readFileSync, writeFileSync } from 'node:fs';

const NEEDED = [
  '@nestjs/common',
  '@nestjs/config',
  '@nestjs/core',
  '@nestjs/platform-express',
  'ioredis',
  'mysql2',
  'prom-client',
  'reflect-metadata',
  'rxjs',
];

const { devDependencies, peerDependencies, peerDependenciesMeta, scripts, ...kept } = JSON.parse(
  readFileSync('package.json', 'utf8'),
);
for (const name of NEEDED) kept.dependencies[name] = devDependencies[name];
writeFileSync('package.json', JSON.stringify(kept, null, 2));
