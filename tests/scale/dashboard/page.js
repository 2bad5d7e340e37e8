// Times each page that is named, inside the browser, from an action until its result is drawn.
import { launch } from '../../dashboard/chromium.js';

const REPEATS = 5;

/** Runs in the page, once it has loaded. */
async function timeActions() {
  const drawn = () => new Promise((resolve) => { requestAnimationFrame(() => setTimeout(resolve)); });
  /** @param {string} selector */
  const find = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));
  /** @type {(action: () => void, result: string) => Promise<number>} */
  const time = async (action, result) => {
    const start = performance.now();
    action();
    do await drawn(); while (!find(result));
    return performance.now() - start;
  };
  await drawn();
  return {
    load: performance.now(),
    sort: await time(() => find('#sort-0').click(), '.fleet'),
    filter: await time(() => {
      find('#filter').value = 'north';
      find('#filter').dispatchEvent(new Event('input'));
    }, '.fleet'),
    'open a device': await time(() => find('.fleet tbody a').click(), '#trends'),
  };
}

const browser = await launch();
for (const url of process.argv.slice(2)) {
  /** @type {Record<string, number>[]} */
  const rounds = [];
  for (let round = 0; round < REPEATS; round++) {
    const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
    await page.goto(url);
    rounds.push(await page.evaluate(timeActions));
    await page.close();
  }
  for (const action of Object.keys(rounds[0])) {
    const times = rounds.map((round) => round[action]).sort((a, b) => a - b);
    const kind = url.startsWith('file') ? 'file' : 'served page';
    console.log(`${times[Math.floor(REPEATS / 2)].toFixed(1).padStart(8)} ms  ${kind}: ${action}`);
  }
}
await browser.close();
