// What needs a person: alerts, failed hosts and findings.

// The rest are folded away, so that a bad night does not push the fleet off the screen.
const ALERTS_SHOWN = 8;

/** @param {Child[]} items */
function cardList(items) {
  return el('ul', { class: 'card list' }, items);
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Child} draw
 * @param {string} noun
 * @param {string} remark On those that are folded away.
 */
function shortList(items, draw, noun, remark = '') {
  const rest = items.slice(ALERTS_SHOWN);
  return [
    cardList(items.slice(0, ALERTS_SHOWN).map(draw)),
    rest.length > 0 && folded(noun, counted(rest.length, `more ${noun}`) + remark, () => cardList(rest.map(draw))),
  ];
}

/**
 * A link to the device, or just the names if the page does not have it.
 * @param {Scene} scene
 * @param {{host: string, device: string}} subject
 */
function subjectLink({ view, rowsByKey }, { host, device }) {
  const row = rowsByKey.get(rowKey(host, device));
  if (row) return el('a', { href: deviceAddress(view, row) }, rowName(row));
  return el('b', {}, [host, device].filter(Boolean).join(' · '));
}

/**
 * @param {Alert} alert
 * @param {Row[]} rows
 */
function rowsOfAlert({ affected }, rows) {
  const places = new Set(affected.map(([host, id]) => rowKey(host, id)));
  return rows.filter((row) => places.has(row.key) || places.has(rowKey(row.host.name, '')));
}

/** @param {Check | null} check */
function linkedAlerts(check) {
  return check ? [...check.alerts, ...check.muted] : [];
}

/**
 * What an alert means for one of its devices. Its message has the figures of only the worst hit.
 * @param {Alert} alert
 * @param {Row} row
 */
function alertWords(alert, { host, device }) {
  if (alert.host === host.name && [device.id, ''].includes(alert.device)) return alert.message;
  const own = alert.affected.filter(([name, id]) => name === host.name && id === device.id)
    .flatMap(([, , benchmark]) => (Object.hasOwn(device.ownFigures, benchmark) ? device.ownFigures[benchmark] : []));
  const worst = alert.host === host.name ? alert.device : alert.host;
  return own.length > 0 ? `${own.join(' ')} It shares this alert with ${worst}.` : `As on ${worst}: ${alert.message}`;
}

/**
 * @param {Scene} scene
 * @param {Alert} alert
 * @param {'bad' | 'plain'} tone
 * @param {Row} [row] The device whose view this is.
 */
function alertItem(scene, alert, tone, row) {
  const reach = linkedAlerts(scene.summary.check).includes(alert) ? rowsOfAlert(alert, scene.rows) : [];
  const named = reach.length === 1 && (row || reach[0].key === rowKey(alert.host, alert.device));
  return el('li', { id: alert.id && `alert:${alert.id}` },
    badge(tone, alert.kind),
    el('div', {}, alert.isNew && [badge('warn', 'new'), ' '],
      row ? alertWords(alert, row) : [subjectLink(scene, alert), ': ', alert.message],
      reach.length > 0 && !named && [' ', el('a', {
        class: 'reach', href: causeAddress(scene.view, { alert: alert.id }),
      }, `Show ${counted(reach.length, 'device')}`)]),
    alert.since > 0 && el('time', {}, `since ${formatTime(alert.since)}`));
}

/**
 * @param {Scene} scene
 * @param {Check} check
 */
function alertsSection(scene, check) {
  const { alerts, muted, watched, inconclusive, inconclusiveCount, blindSpots, blindSpotCount } = check;
  /** @param {Alert[]} list */
  const quiet = (list) => cardList(list.map((alert) => alertItem(scene, alert, 'plain')));
  const news = alerts.slice(ALERTS_SHOWN).filter((alert) => alert.isNew).length;
  const rest = () => hint('clbench-client check --all lists the rest.');
  return section('alerts', 'Alerts',
    alerts.length > 0
      ? shortList(alerts, (alert) => alertItem(scene, alert, 'bad'), 'alert', news > 0 ? `, ${news} new` : '')
      : el('p', { class: 'card calm' }, 'No alerts.'),
    watched.length > 0 && folded('watched', `To watch: ${counted(watched.length, 'figure')}`, () => quiet(watched)),
    muted.length > 0 && folded('muted', `Muted or accepted: ${counted(muted.length, 'alert')}`, () => quiet(muted)),
    inconclusiveCount > 0 && folded('inconclusive', `Cannot tell yet: ${counted(inconclusiveCount, 'check')}`, () =>
      [quiet(inconclusive), inconclusiveCount > inconclusive.length && rest()]),
    blindSpotCount > 0 && folded('blind', `So noisy that a loss could go unseen: ${counted(blindSpotCount, 'figure')}`,
      () => [
        cardList(blindSpots.map((spot) => el('li', {}, el('div', {}, subjectLink(scene, spot), ': ', spot.message)))),
        blindSpotCount > blindSpots.length && rest(),
      ]));
}

/**
 * Hosts that failed, and that no alert speaks of.
 * @param {Summary} summary
 */
function failedHostsSection({ hosts, check }) {
  const places = linkedAlerts(check).flatMap((alert) => alert.affected);
  const alerted = new Set(places.filter(([, device]) => !device).map(([host]) => host));
  const failed = hosts.filter((host) => host.problems.length > 0 && !alerted.has(host.name));
  return failed.length > 0 && section('hosts', 'Host problems', shortList(failed, ({ name, problems }) =>
    el('li', {}, badge('bad', 'host'), el('div', {}, el('b', {}, name), ' ', problems.join('; '))), 'host'));
}

/** @param {Finding} finding */
function severityOf({ warning, costly }) {
  if (warning) return 'warning';
  return costly ? 'advice' : 'note';
}

/** @param {Finding} finding */
function severityBadge(finding) {
  return badge(finding.warning ? 'warn' : 'plain', severityOf(finding));
}

/**
 * One code can be a warning on some devices and a note on others.
 * @param {Finding} finding
 */
function findingKey(finding) {
  return `${finding.code} ${severityOf(finding)}`;
}

/**
 * Each finding once, however many devices share it, with the words of the first that has it.
 * @param {Scene} scene
 */
function fleetFindingsSection({ summary, rows, view }) {
  /** @param {FleetFinding} finding */
  const item = (finding) => {
    const first = rows[finding.devices[0]];
    const href = causeAddress(view, { finding: findingKey(finding) });
    return el('li', { id: `finding:${findingKey(finding)}` }, severityBadge(finding), el('div', {},
      el('code', {}, finding.code), ' on ',
      el('a', { class: 'reach', href }, counted(finding.devices.length, 'device')),
      el('p', {}, el('a', { href: deviceAddress(view, first) }, `${first.host.name} ${first.place}`.trim()), ': ',
        finding.message),
      finding.advice && el('p', { class: 'advice' }, finding.advice)));
  };
  const { findings } = summary;
  return findings.length > 0 && section('fleet-findings', 'Findings', shortList(findings, item, 'finding'));
}
