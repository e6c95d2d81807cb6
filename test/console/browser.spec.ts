import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, it } from '@jest/globals';
import { hashPassword, startConsole } from 'nestjs-elasticjob/console';
import { chromium } from 'playwright-core';
import { ZookeeperRegistry } from '../../libs/elasticjob/src/registry/zookeeper/zookeeper-registry.js';
import { packageFile } from '../../libs/elasticjob/src/support/package-file.js';
import { eventually } from '../nest/processes.js';
import { startZooKeeper } from '../support/servers.js';
import { findProgram, locate } from '../support/servers/programs.js';
import { startTcpProxy } from '../support/tcp-proxy.js';
import { LEDGER_ERROR } from './fixtures/application.js';
import { addJavaJob, buildPage, silent } from './support.js';

const PASSWORD = 'correct horse';
const folder = mkdtempSync(join(tmpdir(), 'console-browser-'));
const children = [];
const problems = [];
let zookeeper, link, java, proxy, browser, page, url;

async function startWorker(options) {
  const env = { ...process.env, TZ: 'Europe/Berlin' };
  const worker = fork(packageFile('esm/test/console/fixtures/worker.js'), [JSON.stringify(options)], {
    env,
    execArgv: [],
  });
  children.push(worker);
  await once(worker, 'message');
}

async function startConsoleCommand(options) {
  const passwordHash = await hashPassword(PASSWORD);
  const users = [
    { name: 'ops', role: 'operator', passwordHash },
    { name: 'auditor', role: 'viewer', passwordHash },
  ];
  const clusters = { shop: options, empty: { regCenter: { ...options.regCenter, namespace: 'empty' } } };
  const file = join(folder, 'console.yaml');
  writeFileSync(file, JSON.stringify({ users, clusters }));
  const command = [packageFile('esm/apps/cli/src/main.js'), 'console', '--port', '0', '--console-config', file];
  const child = spawn(process.execPath, command, {
    env: { TZ: 'Australia/Sydney' },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  children.push(child);
  return /http\S+/.exec(String(await once(child.stdout, 'data')))[0];
}

/** Puts the console under another path and port, as a reverse proxy does. */
async function startProxy(target) {
  proxy = createServer((incoming, outgoing) => {
    if (!incoming.url.startsWith('/tools/cron/')) return void outgoing.writeHead(404).end();
    const headers = { ...incoming.headers, host: new URL(target).host };
    const upstream = request(target + incoming.url.slice('/tools/cron/'.length), { method: incoming.method, headers });
    upstream.on('response', (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)));
    incoming.pipe(upstream.on('error', () => outgoing.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${proxy.address().port}/tools/cron/`;
}

async function open(options) {
  const opened = await browser.newPage({ timezoneId: 'America/Phoenix', ...options });
  opened.setDefaultTimeout(30_000);
  opened.on('pageerror', (error) => problems.push(error.message));
  opened.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && problems.push(message.text()));
  opened.on('request', (sent) => sent.url().startsWith(url) || problems.push(`Asked for ${sent.url()}`));
  await opened.goto(url);
  return opened;
}

const button = (name, within = page) => within.getByRole('button', { name, exact: true });
const dialog = () => page.getByRole('dialog');
const region = (name) => page.getByRole('region', { name, exact: true });
const visit = (view) => page.goto(`${url}#/${view}`);

async function submit(name) {
  await button(name, dialog()).click();
  await dialog().waitFor({ state: 'detached' });
}

beforeAll(async () => {
  const executablePath = await locate('chromium', () => findProgram('chromium') ?? findProgram('google-chrome'));
  [zookeeper, browser] = await Promise.all([startZooKeeper(), chromium.launch({ executablePath }), buildPage()]);
  link = await startTcpProxy(zookeeper.port);
  const regCenter = {
    serverLists: zookeeper.address,
    namespace: 'shop',
    sessionTimeoutMilliseconds: 20_000,
    connectionTimeoutMilliseconds: 30_000,
  };
  const options = { regCenter, tracing: { url: `sqlite:${join(folder, 'history.sqlite')}` } };
  const [target] = await Promise.all([
    startConsoleCommand({ ...options, regCenter: { ...regCenter, serverLists: link.address } }),
    ...[1, 2, 3].map(() => startWorker(options)),
  ]);
  java = await addJavaJob(new ZookeeperRegistry(regCenter, silent));
  url = await startProxy(target);
  page = await open({ locale: 'en-US' });
}, 240_000);

afterEach(() => expect(problems.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.close();
  proxy?.close();
  const live = children.filter((child) => child.exitCode === null && child.signalCode === null);
  await Promise.all([java?.close(), ...live.map((child) => child.kill('SIGKILL') && once(child, 'exit'))]);
  await Promise.all([link?.stop(), zookeeper?.stop()]);
  rmSync(folder, { recursive: true, force: true });
});

// These follow one operator through one night, so each goes on from the one before.

it('logs in by keyboard, after a wrong password', async () => {
  await page.getByLabel('User name').waitFor();
  for (const key of [...'ops', 'Tab', ...'wrong', 'Enter']) await page.keyboard.press(key);
  expect(await page.getByRole('alert').innerText()).toBe('Wrong name or password.');
  await page.getByLabel('Password').fill(PASSWORD);
  await page.keyboard.press('Enter');
  await page.getByText('Runs by outcome').waitFor();
});

it('finds a failed shard, reads its error and runs it again for its original time', async () => {
  await visit('jobs/billing');
  await button('Trigger').click();
  await dialog().getByLabel('Parameter').fill('locked');
  await dialog().getByLabel('Scheduled for (America/Phoenix)').fill('2026-02-28T12:00');
  await submit('Trigger');

  await page.getByRole('link', { name: 'Overview' }).click();
  await region('Needs attention').getByRole('link', { name: 'billing' }).click();
  await region('Shards')
    .getByRole('row', { name: /south/ })
    .getByRole('button', { name: /^Failed/ })
    .click();
  expect(await dialog().locator('.message').textContent()).toBe(LEDGER_ERROR);
  expect(await dialog().locator('img').count()).toBe(0);
  await dialog().getByText('Opening the ledger of south').waitFor();

  await button('Run again').click();
  expect(await dialog().getByLabel('Shards').inputValue()).toBe('2');
  await submit('Trigger');
  await region('Shards')
    .getByRole('row', { name: /south/ })
    .getByRole('button', { name: /^Succeeded/ })
    .click();
  // The workers, the console, the job and the browser are in four zones.
  const scheduled = dialog().locator('time').first();
  expect(await scheduled.innerText()).toBe('2026-02-28 12:00:00 GMT-7');
  expect(await scheduled.getAttribute('datetime')).toBe('2026-02-28T19:00:00.000Z');
  await page.keyboard.press('Escape');
  expect(await region('Schedule').locator('time').innerText()).toBe('2099-01-01 03:00:00 GMT+8');
});

it('edits the cron with a preview, shows it differing from the code, and audits it', async () => {
  await button('Edit').click();
  await dialog().getByLabel('Cron').fill('0 61 4 * * ?');
  expect(await dialog().getByRole('alert').innerText()).toContain('cron');
  expect(await button('Save').isDisabled()).toBe(true);
  await dialog().getByLabel('Cron').fill('0 30 4 ? * 2 2098');
  await region('Preview').getByText('At 04:30, only on Monday').waitFor();
  expect(await region('Preview').locator('time').first().innerText()).toBe('2098-01-06 04:30:00 GMT+8');
  await submit('Save');

  await page.getByRole('link', { name: 'Settings' }).click();
  await page.getByRole('row', { name: 'cron 0 30 4 ? * 2 2098 0 0 3 1 1 ? 2099' }).getByRole('button').click();
  await page.getByText('Every setting is as the code declares it.').waitFor();
  await visit('audit');
  await page.getByRole('row', { name: /ops billing.*0 30 4/ }).waitFor();
});

it('follows a run live and cancels it', async () => {
  await visit('jobs/reindex');
  await button('Trigger').click();
  await submit('Trigger');
  await page.getByText('40/100 products').waitFor();
  await region('Live log · Shard 0').getByText('Indexed 40 of 100 products').waitFor();
  await button('Cancel runs').click();
  await submit('Cancel runs');
  await region('Shards')
    .getByRole('button', { name: /^Cancelled/ })
    .waitFor();
});

it('creates a job from a handler, back-fills it and removes it', async () => {
  await visit('jobs');
  await button('New job').click();
  await dialog().getByLabel('Name').fill('<b>租户 7%+');
  await dialog().getByLabel('Cron').fill('0 0 9 * * ?');
  await submit('Create');
  await page.getByRole('heading', { name: '<b>租户 7%+' }).waitFor();
  await button('Back-fill').click();
  await dialog().getByLabel('From (').fill('2026-03-01T00:00');
  await dialog().getByLabel('To (').fill('2026-03-04T00:00');
  await dialog().getByText('3 firings will be queued.').waitFor();
  await submit('Back-fill');
  await page.getByRole('link', { name: 'Runs' }).click();
  await eventually(async () => (await page.getByRole('button', { name: /^Succeeded/ }).count()) === 3);
  await button('Remove').click();
  await submit('Remove');
  await page.getByLabel('Search jobs').fill('租户');
  await page.getByText('Nothing matches.').waitFor();
});

it("marks Java's job, gives the reason for what it cannot do, and triggers and edits it", async () => {
  await visit('jobs/goldenJob');
  await page.getByRole('heading', { name: /goldenJob.*Java/ }).waitFor();
  expect(await button('Back-fill').isDisabled()).toBe(true);
  expect(await button('Back-fill').getAttribute('title')).toContain('Java');
  await button('Trigger').click();
  await submit('Trigger');
  expect(await java.children('/goldenJob/trigger')).toEqual(['10.0.0.7@-@4242']);
  await button('Edit').click();
  await dialog().getByLabel('Job parameter').fill('batch=200');
  await submit('Save');
  expect((await java.get('/goldenJob/config')).data).toContain('batch=200');
});

it('watches the shards move when an instance is killed', async () => {
  await visit('jobs/billing');
  const places = region('Shards on instances').getByRole('listitem');
  await eventually(async () => (await places.count()) === 3);
  const victim = children.find(({ spawnargs }) => spawnargs.some((each) => each.endsWith('worker.js')));
  expect(
    await places
      .filter({ hasText: `@-@${victim.pid}-` })
      .locator('.chip')
      .count(),
  ).toBeGreaterThan(0);
  victim.kill('SIGKILL');
  const shardCounts = () => places.evaluateAll((all) => all.map((place) => place.querySelectorAll('.chip').length));
  await eventually(async () => String(await shardCounts()) === '2,2');
  expect(await region('Shards on instances').innerText()).not.toContain(`@-@${victim.pid}-`);
});

it('says that ZooKeeper is unreachable instead of showing old data, and recovers', async () => {
  link.cut();
  await page.getByRole('alert').getByText('ZooKeeper is unreachable').waitFor();
  expect(await page.getByRole('main').innerText()).not.toMatch(/@-@|Succeeded|Healthy/);
  await visit('history');
  await page.getByRole('status').getByText('ZooKeeper is unreachable').waitFor();
  await page
    .getByRole('button', { name: /^Succeeded/ })
    .first()
    .waitFor();
  await visit('jobs');
  await page.getByRole('alert').getByText('ZooKeeper is unreachable').waitFor();
  link.heal();
  await page.getByRole('link', { name: 'billing' }).waitFor();
});

it('says how to turn history on for a cluster without it', async () => {
  await page.getByLabel('Cluster').selectOption('empty');
  await page.getByRole('link', { name: 'Overview' }).click();
  expect(await page.locator('.notice', { hasText: 'History is off' }).innerText()).toContain('tracing: { url:');
});

it('logs in by the printed link when there are no users', async () => {
  const clusters = { own: { regCenter: { embedded: true } } };
  const linked = await startConsole({ clusters, port: 0, logger: silent });
  const visitor = await browser.newPage({ locale: 'en-US' });
  try {
    await visitor.goto(linked.url);
    await visitor.getByText('Open the login link').waitFor();
    await visitor.goto(linked.loginUrl);
    await visitor.getByText('This namespace has no jobs.').waitFor();
    expect(visitor.url()).toBe(linked.url);
  } finally {
    await linked.close();
  }
  await visitor.getByRole('alert').getByText('The console does not answer').waitFor();
  await visitor.close();
});

it('fits a phone in Chinese and dark, and lets a viewer change nothing', async () => {
  await page.close();
  page = await open({ locale: 'zh-CN', colorScheme: 'dark', viewport: { width: 360, height: 740 } });
  await page.getByLabel('用户名').fill('auditor');
  await page.getByLabel('密码').fill(PASSWORD);
  await button('登录').click();
  const views = {
    overview: '执行结果',
    jobs: 'billing',
    instances: '事件循环延迟',
    history: 'heartbeat',
    events: '重新分片',
    audit: 'ops',
    'jobs/billing/dependencies': 'invoices',
    'jobs/billing/settings': '全部配置',
    'jobs/billing': '分片分布',
  };
  for (const [view, landmark] of Object.entries(views)) {
    await visit(view);
    await page.getByRole('main').getByText(landmark).filter({ visible: true }).first().waitFor();
    expect([view, await page.evaluate('document.documentElement.scrollWidth')]).toEqual([view, 360]);
  }
  expect(await page.locator('html').getAttribute('data-theme')).toBe('dark');
  expect(await button('触发').isDisabled()).toBe(true);
  await button('退出登录').click();
  await page.getByLabel('用户名').waitFor();
});
