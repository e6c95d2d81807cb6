import { readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { defaultJobSettings } from '../config/job-options.js';
import { maskConfig, maskText } from '../operations/mask-secrets.js';
import { applyConfig, SHARED_FIELDS, toJavaConfig } from './config-fields.js';
import { decodeConfig, encodeConfig } from './config-node.js';

const TAG = '!!org.apache.shardingsphere.elasticjob.tracing.yaml.YamlTracingConfiguration';
const TRACED = `jobName: traced
shardingTotalCount: 1
futureKey: 010
jobExtraConfigurations:
- ${TAG}
  props:
    jdbcUrl: jdbc:mysql://db/jobs?user=app&password=hunter2
    password: a long hunter2 that Java has
      folded onto a second hunter2 line
props:
  script.command.line: run --key hunter2
  batch: '7'
`;

it('reads a config that Java wrote', () => {
  const config = decodeConfig(readFileSync('test/vectors/java-config-node.yaml', 'utf8'));
  expect(applyConfig('goldenJob', defaultJobSettings(), config, SHARED_FIELDS).settings).toMatchObject({
    ...{ cron: '0/2 * * * * ?', timeZone: 'GMT+08:00', description: '示例 job 🚀', strategy: 'ROUND_ROBIN' },
    shardingItemParameters: { 0: 'Beijing', 1: '上海', 2: 'Guangzhou' },
    props: { 'custom.number': '42', 'streaming.process': 'true' },
  });
});

it('reads back any text that it wrote', () => {
  const text = fc.string({
    unit: fc.oneof(fc.string({ unit: 'binary', maxLength: 1 }), fc.constantFrom('\n', ' ', ':', '"', '#')),
  });
  const roundTrips = fc.property(text, text, (description, value) => {
    const config = toJavaConfig('010', { ...defaultJobSettings(), description, props: { on: value } }, 0);
    expect(decodeConfig(encodeConfig(config))).toEqual(config);
    expect(decodeConfig(encodeConfig(config, TRACED))).toEqual(config);
  });
  fc.assert(roundTrips, { seed: 1 });
});

it("keeps unknown keys, tagged elements and Java's own props through an edit", () => {
  const edited = encodeConfig({ description: 'new', props: { other: '1' } }, TRACED);
  for (const kept of [TAG, 'futureKey: 010', 'run --key hunter2']) expect(edited).toContain(kept);
  expect(decodeConfig(edited)).toMatchObject({ description: 'new', props: { other: '1' } });
  expect(edited).not.toContain('batch');
});

it.each(['', 'text', '{ a', 'jobName: x', 'jobName: x\nshardingTotalCount: *none'])(
  'takes %j for no config',
  (data) => {
    expect(decodeConfig(data)).toBeUndefined();
  },
);

it('masks secrets wherever they stand, and nothing else', () => {
  expect(maskConfig(TRACED)).not.toContain('hunter2');
  expect(maskConfig(TRACED)).toContain("batch: '7'");
  expect(maskConfig(`${TRACED}{ broken`)).not.toContain('hunter2');
  const secrets = [
    '0=password=hunter2',
    'mysql://app:hunter2@x@db',
    '{"apiKey": "a \\" hunter2"}',
    '{"secret":"hunter2"}',
  ];
  for (const secret of [...secrets, JSON.stringify({ jobParameter: secrets[3] })])
    expect(maskText(secret)).not.toContain('hunter2');
  const plain = '{"token":17,"parameter":"0=A,batch=7"}';
  expect(maskText(plain)).toBe(plain);
});
