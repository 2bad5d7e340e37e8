// Figures against size, on a logarithmic axis.

// More lines than this cannot be told apart, so the chart is split by a label.
const MOST_LINES = 5;
const MOST_SIZE_TICKS = 5;
const LINE_STYLES = 6;

/**
 * @param {Figure} figure
 * @param {string[]} leftOut
 */
function variantOf(figure, leftOut) {
  const kept = Object.entries(figure.labels).filter(([name]) => !leftOut.includes(name));
  return formatLabels(Object.fromEntries(kept));
}

/**
 * Splits one metric's figures into charts, by as few labels as it takes.
 * @param {Figure[]} figures
 * @param {string[]} fixed Labels that are not told apart by line.
 * @returns {{figures: Figure[], fixed: string[]}[]}
 */
function splitSweep(figures, fixed = ['size']) {
  const name = figures.flatMap((figure) => Object.keys(figure.labels)).find((each) => !fixed.includes(each));
  const lines = groupBy(figures, (figure) => variantOf(figure, fixed));
  if (name === undefined || lines.size <= MOST_LINES) return [{ figures, fixed }];
  return [...groupBy(figures, (figure) => figure.labels[name] ?? '').values()]
    .flatMap((part) => splitSweep(part, [...fixed, name]));
}

/** @param {Figure} figure */
function sizePower(figure) {
  return Math.log2(Number(figure.labels.size));
}

/**
 * @param {Figure[]} figures
 * @returns {Axis}
 */
function sizeAxis(figures) {
  const powers = figures.map(sizePower);
  const low = Math.floor(Math.min(...powers));
  const high = Math.max(low + 1, Math.ceil(Math.max(...powers)));
  /** @type {Axis['ticks']} */
  const ticks = [];
  for (let power = low; power <= high; power += Math.ceil((high - low) / MOST_SIZE_TICKS)) {
    ticks.push([power, formatSize(2 ** power)]);
  }
  return { low, high, ticks };
}

/**
 * @param {Figure[]} figures
 * @param {string[]} fixed
 * @param {string[]} variants Those drawn so far, so that each keeps its colour in every chart.
 */
function sweepChart(figures, fixed, variants) {
  const [{ benchmark, metric, unit, deviceClock, labels }] = figures;
  const shared = fixed.filter((name) => name !== 'size' && name in labels);
  const aside = formatLabels(Object.fromEntries(shared.map((name) => [name, labels[name]])));
  const title = `${benchmark} ${metric}${deviceClock ? ' (device clock)' : ''}`;
  const values = figures.map((figure) => figure.value ?? 0);
  const up = valueAxis(Math.min(0, ...values), Math.max(...values), unit);
  const { node, x, y } = chartFrame(`${title} ${aside} against size`, sizeAxis(figures), up);
  const legend = el('ul', { class: 'legend' });
  /** @param {number} value */
  const yWithin = (value) => y(Math.min(Math.max(value, up.low), up.high));

  for (const [variant, line] of groupBy(figures, (figure) => variantOf(figure, fixed))) {
    if (variant && !variants.includes(variant)) variants.push(variant);
    const style = `line-${Math.max(0, variants.indexOf(variant)) % LINE_STYLES}`;
    line.sort((a, b) => sizePower(a) - sizePower(b));
    node.append(svg('g', { class: `line ${style}` },
      polyline(line.map((figure) => [x(sizePower(figure)), y(figure.value ?? 0)])),
      line.map((figure) => {
        const { low, high } = figure;
        const at = x(sizePower(figure));
        const value = figure.value ?? 0;
        return [
          low !== null && high !== null && svg('line', { x1: at, x2: at, y1: yWithin(low), y2: yWithin(high) }),
          dot(at, y(value), `${formatLabels(figure.labels)}: ${formatValue(value, unit)}`),
        ];
      })));
    const sample = svg('svg', { viewBox: '0 0 22 8', class: `line ${style}` }, polyline([[0, 4], [22, 4]]));
    if (variant) legend.append(el('li', {}, sample, variant));
  }
  return chartCard(title, aside, node, legend);
}

/**
 * Whether any variant was measured at more than one size.
 * @param {Figure[]} figures
 */
function hasCurve(figures) {
  return groupBy(figures, (figure) => variantOf(figure, ['size'])).size < figures.length;
}

/** @param {Figure[][]} sweeps */
function sweepCharts(sweeps) {
  return chartGrid(sweeps.flatMap((sweep) => {
    /** @type {string[]} */
    const variants = [];
    return splitSweep(sweep)
      .filter(({ figures }) => hasCurve(figures))
      .map(({ figures, fixed }) => sweepChart(figures, fixed, variants));
  }));
}

/** @param {Figure[]} figures */
function sweepsSection(figures) {
  const sized = figures.filter((figure) => figure.value !== null && Number.isFinite(sizePower(figure)));
  const metrics = groupBy(sized, (each) => JSON.stringify([each.benchmark, each.metric, each.unit, each.deviceClock]));
  const sweeps = [...metrics.values()].filter(hasCurve);
  const bandwidths = sweeps.filter(([first]) => first.unit === 'B/s');
  const others = sweeps.filter(([first]) => first.unit !== 'B/s');
  return section('sweeps', 'Bandwidth against size',
    bandwidths.length > 0
      ? [hint('Sizes are on a logarithmic axis. Bars are 95% confidence intervals.'), sweepCharts(bandwidths)]
      : hint('No bandwidth was measured at more than one size.'),
    others.length > 0 && folded(`${counted(others.length, 'other metric')} against size`, () => sweepCharts(others)));
}
