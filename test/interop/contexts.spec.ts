import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from '@jest/globals';
import { ProcessGroups } from '../../libs/elasticjob/src/execution/process/process-groups.js';
import { Watchdog } from '../../libs/elasticjob/src/execution/process/watchdog.js';
import { HttpJobType } from '../../libs/elasticjob/src/execution/types/http-job-type.js';
import { ScriptJobType } from '../../libs/elasticjob/src/execution/types/script-job-type.js';
import { systemClock } from '../../libs/elasticjob/src/support/clock.js';
import { scratchFolder } from '../support/servers/server-process.js';
import { eventually, Shop } from './shop.js';

const shop = Shop.open();
const config = { shardingTotalCount: 2, shardingItemParameters: '0=北京', jobParameter: `a=<b> & 'c' "d" \\ 😀` };

/** Runs one job in Java and then here, and gives what each of the two delivered, by shard. */
async function sideBySide(type, jobType, props, received) {
  const both = async () => {
    await shop.operations.trigger(type);
    const before = delivered.length;
    await eventually(() => expect(received()).toHaveLength(before + 2));
    delivered = received();
    return delivered
      .slice(before)
      .sort((a, b) => JSON.parse(a.context).shardingItem - JSON.parse(b.context).shardingItem);
  };
  let delivered = [];
  await shop.java.schedule({ jobName: type, ...config, props }, { type });
  const theirs = await both();
  await shop.java.shutdown(type);
  await shop.node([shop.job(type, config, jobType.createHandler({ name: type, props }))]);
  return [theirs, await both()];
}

/** The task id names the shards of one instance in Java, and ends in the instance's id in both. */
function comparable({ context, ...rest }) {
  const { taskId, ...values } = JSON.parse(context);
  expect(taskId).toMatch(/^\w+@-@[\d,]+@-@READY@-@[\d.]+@-@[\d-]+$/);
  return { ...rest, values, keys: Object.keys(JSON.parse(context)) };
}

describe('the context', () => {
  it('reaches a script as from Java', async () => {
    const folder = scratchFolder('script');
    const watchdog = new Watchdog(console);
    shop.afterwards(() => Promise.all([folder.remove(), watchdog.close()]));
    const [script, output] = [`${folder.path}/job.sh`, `${folder.path}/output`];
    writeFileSync(script, `printf '%s\\t%s\\n' "$1" "$2" >> ${output}`);
    const received = () =>
      (existsSync(output) ? readFileSync(output, 'utf8').split('\n').slice(0, -1) : [])
        .map((line) => line.split('\t'))
        .map(([argument, context]) => ({ argument, context }));
    const type = new ScriptJobType(new ProcessGroups(systemClock, watchdog));
    const [theirs, ours] = await sideBySide('SCRIPT', type, { 'script.command.line': `sh ${script} first` }, received);
    expect(ours.map(comparable)).toEqual(theirs.map(comparable));
    expect(comparable(ours[0]).values).toMatchObject({ shardingParameter: '北京', jobParameter: config.jobParameter });
  });

  it('reaches an HTTP endpoint as from Java', async () => {
    const requests = [];
    const server = createServer((request, response) => {
      const { method, url, headers } = request;
      // Java puts UTF-8 bytes into the header as they are.
      const context = Buffer.from(headers.shardingcontext as string, 'latin1').toString();
      void text(request).then((body) => {
        requests.push({ method, url, type: headers['content-type'], body, context });
        response.end('done');
      });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    shop.afterwards(() => server.close().closeAllConnections());
    const props = {
      'http.uri': `http://127.0.0.1:${(server.address() as AddressInfo).port}/run?a=1`,
      ...{ 'http.method': 'POST', 'http.data': '{"城":1}', 'http.content.type': 'application/json' },
    };
    const [theirs, ours] = await sideBySide('HTTP', new HttpJobType(systemClock), props, () => [...requests]);
    expect(ours.map(comparable)).toEqual(theirs.map(comparable));
    expect(comparable(ours[0]).values).toMatchObject({ shardingParameter: '北京', jobParameter: config.jobParameter });
  });
});
