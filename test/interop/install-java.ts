import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { packageFile } from '../../libs/elasticjob/src/support/package-file.js';
import { findProgram, locate, run } from '../support/servers/programs.js';

const FOLDER = resolve(packageFile('../test/interop/java'));
const JARS = join(FOLDER, 'target/lib');

/** Fetches Java ElasticJob with Maven and compiles the fixture, unless that is done. Resolves to the class path. */
export async function installJava(): Promise<string> {
  const sources = readdirSync(FOLDER).filter((name) => name.endsWith('.java'));
  const classes = join(FOLDER, 'target/classes');
  const classPath = [classes, join(JARS, '*')].join(delimiter);
  const hash = createHash('sha256');
  for (const name of ['pom.xml', ...sources]) hash.update(readFileSync(join(FOLDER, name)));
  const stamp = join(FOLDER, 'target', hash.digest('hex'));
  if (existsSync(stamp)) return classPath;

  rmSync(join(FOLDER, 'target'), { recursive: true, force: true });
  const javac = await locate('default-jdk-headless', () => findProgram('javac'));
  const maven = await locate('maven', () => findProgram('mvn'));
  await run(maven, ['-B', '-q', 'dependency:copy-dependencies', `-DoutputDirectory=${JARS}`], { cwd: FOLDER }).catch(
    (cause: { stdout: string }) => {
      throw new Error(`Maven could not fetch Java ElasticJob.\n${cause.stdout}`, { cause });
    },
  );
  await run(javac, ['-proc:none', '-cp', classPath, '-d', classes, ...sources], { cwd: FOLDER });
  writeFileSync(stamp, '');
  return classPath;
}
