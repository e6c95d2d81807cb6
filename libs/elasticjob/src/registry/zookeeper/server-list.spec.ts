import { expect, it } from '@jest/globals';
import { parseServerList } from './server-list.js';

it('reads names, addresses, default ports, spaces and a chroot', () => {
  const { servers, chroot } = parseServerList(' zk-1.local:2182 , zk_2,10.0.0.3:1 [::1]:2183,[fe80::2],::3,/apps/a ');
  expect(servers.map(({ host, port }) => `${host} ${port}`)).toEqual([
    'zk-1.local 2182',
    'zk_2 2181',
    '10.0.0.3 1',
    '::1 2183',
    'fe80::2 2181',
    '::3 2181',
  ]);
  expect(chroot).toBe('/apps/a');
});

it.each(['', ' , ', 'zk:', 'zk:0', 'zk:65536', 'zk:port', '[zk]:1', 'zookeeper://zk:2181', 'a/x,b/x', '/chroot'])(
  'refuses %j',
  (text) => {
    expect(() => parseServerList(text)).toThrow('serverLists must be like');
  },
);

it('does not repeat a password', () => {
  expect(() => parseServerList('zk://user:secret@zk:2181')).toThrow(/not "zk:2181"$/);
});
