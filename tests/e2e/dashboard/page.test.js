// Drives the page in headless Chromium. serve_test.cpp makes the pages and says where they are.
// With SCREENSHOTS set to a folder, it saves each view there.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import { hosts, openDevice, texts, visit } from '../../dashboard/visit.js';

const { FILE_URL = '', SERVED_URL = '', EMPTY_URL = '', MARKUP = '', NEXT_REPORT = '', CLIENT = '' } = process.env;
const THEMES = /** @type {const} */ (['light', 'dark']);

/** Runs in the page: the text that falls short of WCAG's contrast of 4.5 with its background. */
function faintText() {
  /** @param {string} colour */
  const luminance = (colour) => {
    const [red, green, blue] = (colour.match(/[\d.]+/g) ?? []).map((part) => Number(part) / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  /** @type {(node: Element) => string} */
  const background = (node) => {
    if (node.matches('.on-part') && node.previousElementSibling) {
      return getComputedStyle(node.previousElementSibling).fill;
    }
    const colour = getComputedStyle(node).backgroundColor;
    return colour === 'rgba(0, 0, 0, 0)' && node.parentElement ? background(node.parentElement) : colour;
  };
  return [...document.querySelectorAll('header *, main :not(title)')].filter((node) => {
    if (![...node.childNodes].some((child) => child instanceof Text)) return false;
    const style = getComputedStyle(node);
    const pair = [node instanceof SVGElement ? style.fill : style.color, background(node)].map(luminance);
    return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05) < 4.5;
  }).map((node) => node.textContent);
}

for (const [kind, url] of [['file', FILE_URL], ['served page', SERVED_URL]]) {
  test(`the ${kind} puts alerts first and shades only the slow device`, () => visit(url, async (page) => {
    assert.equal((await texts(page, 'h2'))[0], 'Alerts');
    assert.match((await texts(page, '#alerts li')).join(), /lab-03/);
    await page.fill('#filter', 'lab-');
    assert.deepEqual(await texts(page, '.fleet tr:has(.outlier.worse) th b'), ['lab-03']);
    assert.match(await page.locator('.outlier').first().getAttribute('title') ?? '', /% below what is expected/);
  }));

  test(`the ${kind} shows a device's findings, sweeps, timelines and trends`, () => visit(url, async (page) => {
    await openDevice(page, 'lab-03');
    assert.match((await texts(page, '#findings li'))[0], /link-degraded.*x8 of x16.*Reseat/);

    // The sizes rise by equal factors, so on a logarithmic axis their points are evenly spaced.
    const places = await page.locator('#sweeps g.line').first().locator('circle')
      .evaluateAll((dots) => dots.map((dot) => Number(dot.getAttribute('cx'))));
    assert.equal(places.length, 5);
    assert.equal(new Set(places.slice(1).map((place, i) => Math.round(place - places[i]))).size, 1);

    const timeline = page.locator('#timelines figure').first();
    const band = Number(await timeline.locator('.overlapped').getAttribute('width'));
    const part = Number(await timeline.locator('svg svg').first().getAttribute('width'));
    assert.ok(Math.abs(band / part - 0.75) < 0.01, `${band} of ${part} overlaps`);

    const trend = page.locator('#trends figure').first();
    assert.equal(await trend.locator('circle').count(), 10);
    assert.match(await trend.locator('.changes').innerText(), /^driver 1.0 -> 2.0, link x16 -> x8 in run night-8/);

    await page.click('#figures summary');
    await page.waitForSelector('#figures td');
    assert.equal(await page.locator('#figures tbody tr').count(), 30);
    await page.goBack();
    assert.equal(await page.inputValue('#filter'), 'lab-03');
  }));

  test(`the ${kind} shows markup from a device as text`, () => visit(url, async (page) => {
    await openDevice(page, 'injected');
    assert.equal((await texts(page, 'h2'))[0], `${MARKUP} on ${MARKUP}`);
    assert.deepEqual(await texts(page, '#findings .advice'), [MARKUP]);
    assert.equal(await page.locator('img, #injected').count(), 0);
    assert.equal(await page.evaluate(() => 'injected' in window), false);
  }));
}

test('the fleet sorts by a column, best first, with empty cells last', () => visit(FILE_URL, async (page) => {
  await page.fill('#filter', 'lab-0');
  await page.click('#sort-0');
  const figures = (await texts(page, '.fleet tbody td:nth-child(3)')).map((text) => Number(text.split(' ').at(-1)));
  assert.deepEqual(figures, [...figures].sort((a, b) => b - a));
  assert.equal(await page.locator('.fleet tbody tr:first-child td.best:nth-child(3)').count(), 1);
  await page.keyboard.press('Enter');
  assert.equal((await hosts(page))[0], 'lab-03');
  await page.click('#sort-6');
  await page.click('#sort-6');
  assert.deepEqual((await hosts(page)).slice(-2), ['lab-04', 'lab-08']);
  assert.equal((await texts(page, '.fleet .absent'))[0], 'unsupported');
}));

test('the fleet filters by words, benchmark and concern, and is paged', () => visit(FILE_URL, async (page) => {
  assert.equal((await hosts(page)).length, 50);
  await page.click('#next');
  assert.match((await texts(page, '#pager'))[0], /^51–55 of 55 devices/);
  await page.fill('#filter', 'RACK=south lab-0');
  assert.deepEqual(await hosts(page), ['lab-02', 'lab-04', 'lab-06', 'lab-08']);
  await page.selectOption('#benchmark', 'launch');
  assert.deepEqual(await texts(page, '.fleet .groups th'), ['launch']);
  await page.fill('#filter', 'lab-');
  await page.check('#concern');
  assert.deepEqual(await hosts(page), ['lab-03']);
}));

test('a finding is listed once and leads to the devices that share it', () => visit(FILE_URL, async (page) => {
  assert.deepEqual(await texts(page, '#fleet-findings .reach'), ['2 devices']);
  await page.click('#fleet-findings .reach');
  await page.waitForSelector('#cause');
  assert.deepEqual((await hosts(page)).sort(), [MARKUP, 'lab-03']);
}));

for (const colorScheme of THEMES) {
  test(`all text is legible in ${colorScheme}`, () => visit(SERVED_URL, async (page) => {
    const folder = process.env.SCREENSHOTS;
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(Number((await paper()).match(/\d+/)?.[0]) < 128, colorScheme === 'dark');
    assert.deepEqual(await page.evaluate(faintText), []);
    if (folder) await page.screenshot({ path: `${folder}/fleet-${colorScheme}.png` });
    await openDevice(page, 'lab-03');
    assert.deepEqual(await page.evaluate(faintText), []);
    if (folder) await page.screenshot({ path: `${folder}/device-${colorScheme}.png`, fullPage: true });
    const first = await paper();
    await page.click('#theme');
    assert.notEqual(await paper(), first);
  }, { colorScheme }));
}

test('a phone does not scroll sideways', () => visit(FILE_URL, async (page) => {
  const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(await overflow() <= 0);
  await openDevice(page, 'lab-03');
  assert.ok(await overflow() <= 0);
}, { width: 390 }));

test('a page served before the first run says so, and fills by itself', () => visit(EMPTY_URL, async (page) => {
  await page.clock.install();
  await page.reload();
  assert.match((await texts(page, '#fleet'))[0], /No results/);
  execFileSync(CLIENT, ['import', NEXT_REPORT]);
  while ((await hosts(page)).length === 0) {
    await page.clock.runFor(60_000);
    // A refresh may still get the snapshot from before the import.
    await page.locator('.fleet tbody th b').waitFor({ timeout: 1000 }).catch(() => undefined);
  }
  assert.deepEqual(await hosts(page), ['lab-01']);
}));
