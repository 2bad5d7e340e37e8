// Figures as the command line prints them (proto/support/units.cpp).

/**
 * @param {string} unit
 * @returns {[factor: number, name: string][]}
 */
function unitSteps(unit) {
  switch (unit) {
    case 's': return [[1e-9, 'ns'], [1e-6, 'µs'], [1e-3, 'ms'], [1, 's']];
    case 'B': return [[1, 'B'], [2 ** 10, 'KiB'], [2 ** 20, 'MiB'], [2 ** 30, 'GiB']];
    case 'B/s': return [[1e3, 'kB/s'], [1e6, 'MB/s'], [1e9, 'GB/s']];
    case '1/s': return [[1, '/s'], [1e3, 'k/s'], [1e6, 'M/s'], [1e9, 'G/s'], [1e12, 'T/s']];
    case 'FLOP/s':
    case 'OP/s': return [[1e6, `M${unit}`], [1e9, `G${unit}`], [1e12, `T${unit}`]];
    case 'ratio': return [[1, '']];
    default: return [[1, unit]];
  }
}

/**
 * @param {number} value
 * @param {string} unit
 */
function scaleFor(value, unit) {
  const steps = unitSteps(unit);
  const fitting = steps.filter(([factor]) => Math.abs(value) >= 0.9995 * factor);
  const [factor, name] = fitting.at(-1) ?? steps[0];
  return { factor, name };
}

/**
 * Three significant digits, or the whole number if it has more.
 * @param {number} value
 * @param {string} unit
 */
function formatNumber(value, unit) {
  const size = Math.abs(value);
  if (unit === 'ratio') return (size < 0.005 ? 0 : value).toFixed(2);
  if (size === 0) return '0';
  if (size < 1e-3) return value.toExponential(1);
  return size >= 99.95 ? value.toFixed(0) : value.toPrecision(3);
}

/**
 * @param {number} value
 * @param {string} unit
 */
function formatValue(value, unit) {
  const { factor, name } = scaleFor(value, unit);
  return `${formatNumber(value / factor, unit)} ${name}`.trim();
}

/** @param {string | number} bytes */
function formatSize(bytes) {
  const size = Number(bytes);
  if (!(size > 0)) return String(bytes);
  const { factor, name } = scaleFor(size, 'B');
  return `${Number((size / factor).toPrecision(4))} ${name}`;
}

/** @param {Labels} labels */
function formatLabels(labels) {
  return Object.entries(labels)
    .map(([name, value]) => `${name}=${name === 'size' ? formatSize(value) : value}`)
    .join(' ');
}

/** @param {Series} series */
function seriesName({ title, metric, labels }) {
  if (!title) return `${metric} ${formatLabels(labels)}`.trim();
  return labels.size ? `${title}, ${formatSize(labels.size)}` : title;
}

/**
 * In UTC, so that a mailed page reads the same everywhere.
 * @param {number} seconds
 */
function formatTime(seconds) {
  const date = new Date(seconds * 1000);
  if (!seconds || Number.isNaN(date.getTime())) return 'unknown';
  return `${date.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/**
 * @param {number} number
 * @param {string} noun
 */
function counted(number, noun) {
  return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}
