// A tab in headless Chromium, for the tests of the file that imports this.
import assert from 'node:assert/strict';
import { after, before } from 'node:test';

import { launch } from './chromium.js';

/** @typedef {import('playwright-core').Page} Page */

/** @type {import('playwright-core').Browser} */
let browser;
// One tab serves all tests, because starting one costs more than most of them.
/** @type {Page} */
let tab;
/** @type {string[]} */
const errors = [];
/** @type {string[]} */
const requests = [];

before(async () => {
  browser = await launch();
  tab = await browser.newPage();
  tab.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 120_000));
  tab.on('pageerror', (error) => errors.push(String(error)));
  tab.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  tab.on('request', (request) => requests.push(request.url()));
});
after(() => browser.close());

/**
 * Runs `steps` on a page, which must log no error and ask for nothing beyond its own server.
 * With `failing`, requests may fail.
 * @param {string} url
 * @param {(page: Page) => Promise<void>} steps
 * @param {{width?: number, colorScheme?: 'light' | 'dark', failing?: boolean}} options
 */
export async function visit(url, steps, { width = 1280, colorScheme = 'light', failing = false } = {}) {
  await tab.goto('about:blank');
  errors.length = requests.length = 0;
  await tab.setViewportSize({ width, height: 720 });
  await tab.emulateMedia({ colorScheme });
  await tab.goto(url);
  await steps(tab);
  assert.deepEqual(errors.filter((error) => !failing || !error.startsWith('Failed to load resource')), []);
  assert.deepEqual(requests.filter((request) => !request.startsWith(url.replace(/[?#].*/, ''))), []);
}

/** @type {(page: Page, selector: string) => Promise<string[]>} */
export const texts = (page, selector) => page.locator(selector).allTextContents();

/** @param {Page} page */
export const hosts = (page) => texts(page, '.fleet tbody th b');

/**
 * @param {Page} page
 * @param {string} filter
 */
export async function openDevice(page, filter) {
  await page.fill('#filter', filter);
  await page.locator('.fleet tbody a').first().click();
  await page.waitForSelector('#findings');
}
