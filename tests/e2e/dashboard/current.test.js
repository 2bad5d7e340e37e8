// How the page keeps its reader's place and stays up to date, in headless Chromium.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { card, host, Lab, LAST_NIGHT } from '../../dashboard/lab.js';
import { hosts, openDevice, texts, visit } from '../../dashboard/visit.js';

/** @typedef {import('playwright-core').Page} Page */

const INVENTORY = '[groups.lab]\nhosts = ["lab-[01-60]"]\nimport_only = true\n';
const lab = new Lab(() => Array.from({ length: 60 }, (_, i) => host(i + 1, [card(0, { peak: 50e9 + i * 1e7 })])),
  LAST_NIGHT - 1);
after(() => lab.close());
const { server, url } = await lab.serve('--inventory', lab.write('lab.toml', INVENTORY));

let runs = 0;
/** @param {number} trip */
function measureAgain(trip) {
  lab.record(`again-${++runs}`, LAST_NIGHT + runs / 100, [host(5, [card(0, { trip })])]);
}

/**
 * As visit(), with a clock that the test can put forward.
 * @param {string} address
 * @param {(page: Page) => Promise<void>} steps
 */
function watch(address, steps, failing = false) {
  return visit(address, async (page) => {
    await page.clock.install();
    await page.reload();
    await steps(page);
  }, { failing });
}

/**
 * Lets minutes pass until the selector finds something.
 * @param {Page} page
 * @param {string} selector
 */
async function passTimeUntil(page, selector) {
  for (let minute = 0; minute < 60; minute++) {
    await page.clock.fastForward(60_000);
    if (await page.waitForSelector(selector, { timeout: 2000 }).catch(() => false)) return;
  }
  assert.fail(`no ${selector}`);
}

/** @param {Page} page */
const scrolled = (page) => page.locator('#fleet-box').evaluate((box) => box.scrollTop);

test('the view outlasts a reload', () => visit(url, async (page) => {
  await page.fill('#filter', 'room=B');
  await page.selectOption('#benchmark', 'transfer');
  await page.click('#sort-0');
  await page.click('#theme');
  await page.reload();
  assert.equal(await page.inputValue('#filter'), 'room=B');
  assert.deepEqual(await texts(page, '.groups th'), ['transfer']);
  assert.deepEqual(await hosts(page), ['lab-08', 'lab-07', 'lab-06', 'lab-05']);
  assert.equal(await page.getAttribute('html', 'data-theme'), 'dark');
}));

test('a mangled view still shows the fleet', () => (
  visit(`${url}#page=1e99&sort=none&benchmark=none&theme=%&pick=none`, async (page) => {
    assert.equal((await hosts(page)).length, 10);
  })));

test('sorting and paging return to the first row', () => visit(url, async (page) => {
  for (const control of ['#sort-0', '#next']) {
    await page.locator('#fleet-box').evaluate((box) => box.scrollTo(0, 900));
    await page.click(control);
    assert.equal(await scrolled(page), 0);
  }
}));

test('the focus stays clear of the headings, and comes back from a device', () => visit(url, async (page) => {
  await page.locator('.fleet tbody a').last().focus();
  for (let press = 0; press < 60; press++) {
    await page.keyboard.press('Shift+Tab');
    assert.ok(await page.evaluate(() => {
      const { x, y } = document.activeElement?.getBoundingClientRect() ?? new DOMRect();
      return !document.elementFromPoint(x + 2, y + 2)?.closest('thead');
    }));
  }
  const place = async () => [await scrolled(page), await page.evaluate(() => [document.activeElement?.id, scrollY])];
  const before = await place();
  await page.keyboard.press('Enter');
  await page.waitForSelector('#device #title:focus');
  await page.click('text=← Fleet');
  await page.waitForSelector('#fleet');
  assert.deepEqual(await place(), before);
}));

test('a refresh keeps the caret, the scroll and open folds', () => watch(url, async (page) => {
  await page.click('#alerts summary');
  await page.locator('#filter').pressSequentially('room=');
  await page.locator('#fleet-box').evaluate((box) => box.scrollTo(0, 300));
  measureAgain(10.1e-6);
  await passTimeUntil(page, '.fleet td:text-is("10.1")');
  assert.equal(await scrolled(page), 300);
  assert.equal(await page.locator('#alerts details[open] ul').count(), 1);
  await page.keyboard.type('B');
  assert.equal(await page.inputValue('#filter'), 'room=B');
}));

test('an open device is refreshed in place', () => watch(url, async (page) => {
  await openDevice(page, 'lab-05');
  await page.click('#figures summary >> text=launch');
  await page.waitForSelector('#figures td');
  const top = () => page.locator('#figures').evaluate((node) => Math.round(node.getBoundingClientRect().top));
  const before = await top();
  measureAgain(10.2e-6);
  await passTimeUntil(page, '#figures b:text-is("10.2 µs")');
  assert.equal(await top(), before);
  assert.equal(await page.evaluate(() => document.activeElement?.textContent), 'launch: 1 figure');
}));

test('a stopped server is noticed in any view, and so is its return', () => watch(url, async (page) => {
  server.kill('SIGSTOP');
  try {
    await passTimeUntil(page, '#stale');
    assert.match(await page.innerText('#stale'), /^Not updated since .* UTC: the server did not answer/);
    await page.locator('.fleet tbody a').first().click();
    await page.waitForSelector('#waiting');
    assert.ok(await page.isVisible('#stale'));
  } finally {
    server.kill('SIGCONT');
  }
  await passTimeUntil(page, 'main:has(#findings):not(:has(#stale))');
}, true));

test('a mistake in the address is explained on a page', () => visit(`${url}?hots=<b>`, async (page) => {
  assert.match(await page.innerText('#error'), /unknown parameter 'hots': did you mean 'host'\?/);
  await page.click('#error a');
  await page.waitForSelector('.fleet');
}, { failing: true }));

test('a broken inventory is explained, until it is mended', () => watch(`${url}#filter=lab-07`, async (page) => {
  lab.write('lab.toml', '[groups.lab]\nhosts = [\n');
  await passTimeUntil(page, '#stale:has-text("lab.toml:")');
  assert.doesNotMatch(await page.innerText('#stale'), /"error"/);
  await page.reload();
  assert.match(await page.innerText('#error'), /lab\.toml:/);
  lab.write('lab.toml', INVENTORY);
  await passTimeUntil(page, '.fleet');
  assert.deepEqual(await hosts(page), ['lab-07']);
}, true));
