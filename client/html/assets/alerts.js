// What needs a person: alerts, failed hosts and findings.

// The rest are folded away, so that a bad night does not push the fleet off the screen.
const ALERTS_SHOWN = 8;

/**
 * @param {string} host
 * @param {string} device
 */
function deviceAddress(host, device) {
  return `#${new URLSearchParams({ host, device })}`;
}

/**
 * @param {Child[]} items
 * @param {string} noun
 */
function shortList(items, noun) {
  const rest = items.slice(ALERTS_SHOWN);
  return [
    el('ul', { class: 'card list' }, items.slice(0, ALERTS_SHOWN)),
    rest.length > 0 && folded(counted(rest.length, `more ${noun}`), () => el('ul', { class: 'card list' }, rest)),
  ];
}

/**
 * @param {Alert} alert
 * @param {Row[]} rows
 * @param {'bad' | 'plain'} tone
 */
function alertItem(alert, rows, tone) {
  const row = rows.find(({ host, device }) => host.name === alert.host && device.id === alert.device);
  const subject = row
    ? el('a', { href: deviceAddress(alert.host, alert.device) }, `${alert.host} · ${row.device.name}`)
    : el('b', {}, [alert.host, alert.device].filter(Boolean).join(' · '));
  return el('li', {},
    badge(tone, alert.kind),
    el('div', {}, alert.isNew && [badge('warn', 'new'), ' '], subject, ': ', alert.message),
    alert.since > 0 && el('time', {}, `since ${formatTime(alert.since)}`));
}

/**
 * @param {Check} check
 * @param {Row[]} rows
 */
function alertsSection({ alerts, muted, watched, inconclusive, inconclusiveCount }, rows) {
  return section('alerts', 'Alerts',
    alerts.length > 0
      ? shortList(alerts.map((alert) => alertItem(alert, rows, 'bad')), 'alert')
      : el('p', { class: 'card calm' }, 'No alerts.'),
    watched.length > 0 && folded(`To watch: ${counted(watched.length, 'figure')}`, () =>
      el('ul', { class: 'card list' }, watched.map((alert) => alertItem(alert, rows, 'plain')))),
    muted.length > 0 && folded(`Muted or accepted: ${counted(muted.length, 'alert')}`, () =>
      el('ul', { class: 'card list' }, muted.map((alert) => alertItem(alert, rows, 'plain')))),
    inconclusiveCount > 0 && folded(`Cannot tell yet: ${counted(inconclusiveCount, 'check')}`, () => [
      el('ul', { class: 'card list' }, inconclusive.map((alert) => alertItem(alert, rows, 'plain'))),
      inconclusiveCount > inconclusive.length && hint('clbench-client check lists the rest.'),
    ]));
}

/**
 * Hosts that failed, and that no alert speaks of.
 * @param {Summary} summary
 */
function failedHostsSection({ hosts, check }) {
  const places = [...check?.alerts ?? [], ...check?.muted ?? []].flatMap((alert) => alert.affected);
  const alerted = new Set(places.filter(([, device]) => !device).map(([host]) => host));
  const items = hosts.filter((host) => !alerted.has(host.name)).flatMap((host) => host.problems.map((problem) =>
    el('li', {}, badge('bad', 'host'), el('div', {}, el('b', {}, host.name), ' ', problem))));
  return items.length > 0 && section('hosts', 'Host problems', shortList(items, 'problem'));
}

/**
 * Each finding once, however many devices share it, with the words of the first that has it.
 * @param {FleetFinding[]} findings
 * @param {Row[]} rows
 * @param {(code: string) => void} choose
 */
function fleetFindingsSection(findings, rows, choose) {
  const items = findings.map((finding) => {
    const { host, device } = rows[finding.example];
    return el('li', {}, severityBadge(finding), el('div', {},
      el('code', {}, finding.code), ' on ', button(counted(finding.devices, 'device'), () => choose(finding.code)),
      el('p', {}, el('a', { href: deviceAddress(host.name, device.id) }, host.name), ': ', finding.message),
      finding.advice && el('p', { class: 'advice' }, finding.advice)));
  });
  return items.length > 0 && section('fleet-findings', 'Findings', shortList(items, 'finding'));
}

/** @param {Finding} finding */
function severityBadge({ warning, costly }) {
  return warning ? badge('warn', 'warning') : badge('plain', costly ? 'advice' : 'note');
}
