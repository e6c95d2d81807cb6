// Prints what is wrong with the manual's TypeScript, a problem a line. A program, since tsc is slow inside Jest.
import { resolve } from 'node:path';
import ts from 'typescript';
import { pages, type Sample, samplesIn } from './manual.js';

const IMPLIED = resolve('test/docs/implied-imports.ts');
const STAND_INS = resolve('test/docs/stand-ins.ts');

const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
const options = { ...ts.parseJsonConfigFileContent(config, ts.sys, '.').options, isolatedModules: false };
const samples = new Map(samplesIn('ts', 'typescript').map((sample, n) => [resolve(`test/docs/${n}.ts`), sample]));

// Each sample is a module whose first line is ours, and which passes through two programs that share parsed files.
const texts = new Map<string, string>();
const parsed = new Map<string, ts.SourceFile | undefined>();
const host = ts.createCompilerHost(options);
const { getSourceFile } = host;
host.readFile = (path) => texts.get(path) ?? ts.sys.readFile(path);
host.getSourceFile = (path, ...rest) => parsed.get(path) ?? parsed.set(path, getSourceFile(path, ...rest)).get(path);

function exportsOf(program: ts.Program, path: string): ts.Symbol[] {
  const checker = program.getTypeChecker();
  return checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(path)!)!);
}

function asModule({ code }: Sample, impliedNames: string[]): string {
  const names = /^import /m.test(code) ? [] : impliedNames;
  const endsInDecorator = /^@.*$/.test(code.split('\n').at(-1)!);
  return `import { ${names.join(', ')} } from './implied-imports.js';\n${code}\n${endsInDecorator ? 'class Job { execute() {} }' : ''}`;
}

function describe({ file, start = 0, messageText }: ts.Diagnostic): string {
  const line = file?.getLineAndCharacterOfPosition(start).line ?? 0;
  const sample = file && samples.get(file.fileName);
  const place = sample ? `${sample.path}:${sample.line + line - 1}` : `${file?.fileName}:${line + 1}`;
  return `${place} ${ts.flattenDiagnosticMessageText(messageText, ' ')}`;
}

function* sampleProblems(program: ts.Program): Iterable<string> {
  if (samples.size === 0) yield 'No sample was found';
  for (const path of [IMPLIED, STAND_INS, ...samples.keys()]) {
    const file = program.getSourceFile(path);
    yield* [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(describe);
  }
}

function* exportProblems(program: ts.Program): Iterable<string> {
  const checker = program.getTypeChecker();
  for (const library of ['elasticjob', 'console', 'testing']) {
    for (const symbol of exportsOf(program, resolve(`libs/${library}/src/index.ts`))) {
      const { name } = symbol;
      if (!pages.some(({ text }) => new RegExp(`\\b${name}\\b`).test(text))) yield `No page mentions ${name}`;
      if (checker.getAliasedSymbol(symbol).getDocumentationComment(checker).length === 0) yield `${name} has no TSDoc`;
    }
  }
}

const impliedNames = exportsOf(ts.createProgram([IMPLIED], options, host), IMPLIED).map(({ name }) => name);
for (const [path, sample] of samples) texts.set(path, asModule(sample, impliedNames));
const program = ts.createProgram([IMPLIED, STAND_INS, ...samples.keys()], options, host);
for (const problem of [...sampleProblems(program), ...exportProblems(program)]) console.log(problem);
