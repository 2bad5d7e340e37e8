// The view as the part of the address after #, so that it can be reloaded, bookmarked and sent.

/** @type {View} */
const FIRST_VIEW = {
  host: '', device: '', curves: false, pick: [], filter: '', benchmark: '', attention: false, alert: '', finding: '',
  sort: 'state', reversed: false, page: 1, theme: '',
};

/** @param {string} hash */
function readView(hash) {
  const given = new URLSearchParams(hash.slice(1));
  return /** @type {View} */ (Object.fromEntries(Object.entries(FIRST_VIEW).map(([name, usual]) => {
    if (Array.isArray(usual)) return [name, [...new Set(given.getAll(name))]];
    if (typeof usual === 'boolean') return [name, given.get(name) === 'true'];
    if (typeof usual === 'number') return [name, Math.max(usual, Math.floor(Number(given.get(name))) || usual)];
    return [name, given.get(name) ?? usual];
  })));
}

/** @param {View} view */
function viewAddress(view) {
  const given = new URLSearchParams();
  for (const name of /** @type {(keyof View)[]} */ (Object.keys(FIRST_VIEW))) {
    if (view[name] !== FIRST_VIEW[name]) [view[name]].flat().forEach((value) => given.append(name, String(value)));
  }
  return `#${given}`;
}

/**
 * The fleet, as it was left.
 * @param {View} view
 * @param {Partial<View>} change
 */
function fleetAddress(view, change = {}) {
  return viewAddress({ ...view, host: '', device: '', curves: false, ...change });
}

/**
 * @param {View} view
 * @param {Row} row
 */
function deviceAddress(view, { host, device }) {
  return fleetAddress(view, { host: host.name, device: device.id });
}

/**
 * The fleet with exactly the devices of an alert or a finding.
 * @param {View} view
 * @param {{alert: string} | {finding: string}} cause
 */
function causeAddress(view, cause) {
  return fleetAddress(view, { filter: '', attention: false, alert: '', finding: '', page: 1, ...cause });
}
