// One device: its findings, charts, conditions and figures.

/**
 * @param {DeviceDocument} data
 * @returns {Figure[]}
 */
function unpackFigures({ series, detail }) {
  return detail.results.flatMap((result) => result.figures.map(([index, value, low, high, samples, remarks]) =>
    ({ ...series[index], ...remarks, benchmark: result.name, value, low, high, samples })));
}

/**
 * @param {Row} row
 * @param {Labels} facts
 */
function deviceHeading({ host, device }, facts) {
  const all = Object.entries({ ...facts, Labels: formatLabels(host.labels) }).filter(([, value]) => value);
  return el('section', { id: 'device' },
    el('a', { href: '#' }, '← Fleet'),
    el('h2', { class: 'name' }, device.name, el('span', {}, ` on ${host.name}`)),
    el('dl', { class: 'facts' }, all.map(([name, value]) => el('div', {}, el('dt', {}, name), el('dd', {}, value)))),
    host.notes.map(hint));
}

/**
 * Worst first, one entry for each code.
 * @param {Row} row
 * @param {Result[]} results
 */
function findingsSection({ device }, results) {
  const findings = results.flatMap((result) => result.findings).sort((a, b) => Number(b.warning) - Number(a.warning));
  /** @param {Finding} finding */
  const text = ({ message, advice }) => [el('p', {}, message), advice && el('p', { class: 'advice' }, advice)];
  const items = [
    ...device.problems.map((problem) => el('li', {}, badge('bad', 'problem'), el('div', {}, problem))),
    ...[...groupBy(findings, (finding) => finding.code)].map(([code, [worst, ...rest]]) => el('li', {},
      severityBadge(worst),
      el('div', {}, el('code', {}, code), text(worst),
        rest.length > 0 && folded(counted(rest.length, 'more case'), () => rest.map(text))))),
  ];
  return section('findings', 'Findings',
    items.length > 0 ? el('ul', { class: 'card list' }, items) : el('p', { class: 'card calm' }, 'No findings.'));
}

/** @param {Result[]} results */
function conditionsSection(results) {
  const names = [...new Set(results.flatMap((result) => Object.keys(result.conditions)))];
  return results.length > 0 && section('conditions', 'Conditions', plainTable(
    ['Benchmark', 'Status', 'Measured', ...names],
    results.map(({ name, status, measuredAt, conditions }) =>
      [name, status, formatTime(measuredAt), ...names.map((each) => conditions[each])])));
}

/** @param {Figure} figure */
function figureRow({ metric, labels, value, low, high, unit, samples, deviceClock, status, reason, details }) {
  return [
    metric,
    formatLabels(labels),
    value === null ? status ?? 'invalid' : el('b', {}, formatValue(value, unit)),
    low !== null && high !== null && `${formatValue(low, unit)} – ${formatValue(high, unit)}`,
    samples > 0 && String(samples),
    deviceClock ? 'device' : 'host',
    reason || formatLabels(details ?? {}),
  ];
}

/** @param {Figure[]} figures */
function figuresSection(figures) {
  const headings = ['Metric', 'Variant', 'Median', '95% interval', 'Samples', 'Clock', 'Remarks'];
  return figures.length > 0 && section('figures', 'All figures',
    [...groupBy(figures, (figure) => figure.benchmark)].map(([name, group]) =>
      folded(`${name}: ${counted(group.length, 'figure')}`, () => plainTable(headings, group.map(figureRow)))));
}

/**
 * @param {Row} row
 * @param {DeviceDocument} data
 * @returns {Child}
 */
function deviceView(row, data) {
  const { facts, results } = data.detail;
  const figures = unpackFigures(data);
  return [
    deviceHeading(row, facts),
    row.alerts.length > 0
      && section('alerts', 'Alerts', shortList(row.alerts.map((alert) => alertItem(alert, [row], 'bad')), 'alert')),
    findingsSection(row, results),
    sweepsSection(figures),
    timelinesSection(figures),
    trendsSection(data),
    conditionsSection(results),
    figuresSection(figures),
  ];
}
