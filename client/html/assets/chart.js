// Axes and frames for the charts.

const CHART = { width: 400, height: 210, left: 46, right: 26, top: 22, bottom: 34 };

/**
 * An axis with round ticks that covers the values.
 * @param {number} least
 * @param {number} most
 * @param {string} unit
 * @returns {Axis & {unitName: string}}
 */
function valueAxis(least, most, unit) {
  const { factor, name } = scaleFor(Math.max(Math.abs(least), Math.abs(most)), unit);
  const rough = (most - least || factor) / factor / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = ([1, 2, 5].find((multiple) => multiple * power >= rough) ?? 10) * power;
  const first = Math.floor(least / factor / step);
  const last = Math.max(Math.ceil(most / factor / step), first + 1);
  const ticks = Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
  return {
    low: first * step * factor,
    high: last * step * factor,
    ticks: ticks.map((tick) => [tick * factor, String(Number(tick.toPrecision(6)))]),
    unitName: name,
  };
}

/**
 * An empty chart, and the functions that place a value in it.
 * @param {string} label What a screen reader says.
 * @param {Axis} across
 * @param {Axis & {unitName: string}} up
 * @param {number} height
 */
function chartFrame(label, across, up, height = CHART.height) {
  const right = CHART.width - CHART.right;
  const floor = height - CHART.bottom;
  /** @type {(axis: Axis, value: number) => number} */
  const share = (axis, value) => (value - axis.low) / (axis.high - axis.low || 1);
  /** @param {number} value */
  const x = (value) => CHART.left + share(across, value) * (right - CHART.left);
  /** @param {number} value */
  const y = (value) => floor - share(up, value) * (floor - CHART.top);
  const node = svg('svg', { viewBox: `0 0 ${CHART.width} ${height}`, role: 'img', 'aria-label': label },
    svg('text', { class: 'end', x: CHART.left - 6, y: 10 }, up.unitName),
    up.ticks.map(([at, text]) => [
      svg('line', { class: 'grid', x1: CHART.left, x2: right, y1: y(at), y2: y(at) }),
      svg('text', { class: 'end', x: CHART.left - 6, y: y(at) + 4 }, text),
    ]),
    across.ticks.map(([at, text]) => [
      svg('line', { class: 'grid', x1: x(at), x2: x(at), y1: floor, y2: floor + 4 }),
      text && svg('text', { class: 'middle tick' }, text.split(' ').map((word, line) =>
        svg('tspan', { x: x(at), y: floor + 17 + 12 * line }, word))),
    ]));
  return { node, x, y, floor };
}

/** @param {number[][]} points */
function polyline(points) {
  return svg('polyline', { points: points.map((point) => point.join(',')).join(' ') });
}

/**
 * @param {number} cx
 * @param {number} cy
 * @param {string} tooltip
 * @param {string} kind
 */
function dot(cx, cy, tooltip, kind = '') {
  return svg('circle', { cx, cy, r: 2.8, class: kind }, svg('title', {}, tooltip));
}

/**
 * @param {string} kind The class of its line.
 * @param {string} text
 */
function legendItem(kind, text) {
  return el('li', {}, svg('svg', { viewBox: '0 0 22 8', class: `line ${kind}` }, polyline([[0, 4], [22, 4]])), text);
}

/**
 * @param {string} title
 * @param {Child} aside
 * @param {Child[]} content
 */
function chartCard(title, aside, ...content) {
  return el('figure', { class: 'card' },
    el('figcaption', {}, el('b', {}, title), el('span', {}, aside)), content);
}

/** @param {Child[]} cards */
function chartGrid(cards) {
  return el('div', { class: 'charts' }, cards);
}
