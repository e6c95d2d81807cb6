import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { createShardingContext } from '../../../../testing/src/sharding-context.js';
import { splitCommandLine } from './command-line.js';
import { contextHeader, contextJson } from './context-json.js';

test("the context has Java's keys, order and escapes, and no empty item parameter", () => {
  expect(contextJson(createShardingContext({ jobName: 'j', taskId: 't', jobParameter: "a=<b>&'库" }))).toBe(
    '{"jobName":"j","taskId":"t","shardingTotalCount":1,"jobParameter":"a\\u003d\\u003cb\\u003e\\u0026\\u0027库","shardingItem":0}',
  );
});

test('any parameter goes into a header as printable ASCII and parses back', () => {
  const property = fc.property(fc.string({ unit: 'binary' }), (jobParameter) => {
    const header = contextHeader(createShardingContext({ jobParameter }));
    expect(header).toMatch(/^[ -~]*$/);
    expect(JSON.parse(header).jobParameter).toBe(jobParameter);
  });
  fc.assert(property, { seed: 1 });
});

test('a command line splits outside quotes only', () => {
  expect(splitCommandLine(` run  "a b" 'c "d"' --x="1 2" '' $HOME;*`)).toEqual([
    'run',
    'a b',
    'c "d"',
    '--x=1 2',
    '',
    '$HOME;*',
  ]);
  expect(() => splitCommandLine('run "a b')).toThrow('unclosed quote');
});
