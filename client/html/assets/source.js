// Where the data comes from. A file holds every device; a served page fetches those that are shown.

// A server that has been stopped accepts a request and never answers.
const PATIENCE_SECONDS = 20;

/** @param {string} id */
function embedded(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? 'null');
}

function isServed() {
  return !document.getElementById('shared');
}

/** @param {unknown} error */
function causeOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {string} address Relative, so that the page works under a proxy's prefix. */
async function fetchJson(address) {
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(), PATIENCE_SECONDS * 1000);
  const response = await fetch(address, { signal: request.signal }).catch(() => undefined);
  const body = await response?.json().catch(() => undefined);
  clearTimeout(timer);
  if (response?.ok && body) return body;
  if (request.signal.aborted) throw new Error(`the server did not answer within ${PATIENCE_SECONDS} s`);
  if (!response) throw new Error('the server cannot be reached');
  throw new Error(body?.error ?? `the server answered ${response.status}, with no results`);
}

/** @returns {Promise<Summary>} */
function fetchSummary() {
  return fetchJson(`page/summary${location.search}`);
}

/**
 * @param {Row} row
 * @returns {Promise<DeviceDocument>}
 */
async function loadDevice({ host, device, index }) {
  if (!isServed()) return { shared: embedded('shared'), detail: embedded(`device-${index}`) };
  const wanted = new URLSearchParams(location.search);
  // These chose the rows, and this row is among them.
  for (const name of ['group', 'label']) wanted.delete(name);
  wanted.set('host', host.name);
  wanted.set('device', device.id);
  return fetchJson(`page/device?${wanted}`);
}

/**
 * @param {DeviceDocument} data
 * @returns {Figure[]}
 */
function unpackFigures({ shared, detail }) {
  return detail.results.flatMap((result) => result.figures.map(([index, value, low, high, samples, remarks]) =>
    ({ ...shared.series[index], ...remarks, benchmark: result.name, value, low, high, samples })));
}
