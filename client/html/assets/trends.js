// Each headline over time, with every change of context marked.

const TREND_HEIGHT = 160;
// A steady series must look steady, so the axis reaches at least this share beyond its values.
const TREND_MARGIN = 0.05;
// The room that a change's number takes above its mark.
const MARK_LABEL_WIDTH = 14;
// A card that throttles on and off changes every night.
const CHANGES_LISTED = 4;

/**
 * @param {Occasion[]} points
 * @returns {Axis}
 */
function timeAxis(points) {
  const low = points[0].time;
  const high = points[points.length - 1].time;
  /** @param {number} time */
  const label = (time) => (high - low > 3 * DAY ? formatTime(time).slice(0, 10) : formatTime(time).slice(5, 16));
  const margin = (high - low) * 0.03 || 1;
  return {
    low: low - margin,
    high: high + margin,
    ticks: [low, (low + high) / 2, high].map((time) => [time, label(time)]),
  };
}

/**
 * Each profile finds a change again at its own next run. It is kept where it was first seen.
 * @param {Shared} shared
 * @param {Result} result
 * @returns {Occasion[]}
 */
function unpackOccasions({ runs }, { occasions }) {
  /** @type {Map<string, string>} */
  const newest = new Map();
  return occasions.map(([time, run, disturbed, ...all]) => {
    const changes = all.filter((change) => {
      const subject = /throttled/.test(change) ? 'throttled' : /^\D*?(?= ?[\d'(]|$)/.exec(change)?.[0] ?? change;
      const repeated = newest.get(subject) === change;
      newest.set(subject, change);
      return !repeated;
    });
    return { time, run: runs[run], disturbed: disturbed > 0, changes };
  });
}

/** @param {Occasion} occasion */
function changeWords({ run, time, changes }) {
  return `${changes.join(', ')} in run ${run}, ${formatTime(time)}`;
}

/**
 * @param {Occasion[]} changed
 * @param {ReturnType<typeof chartFrame>} frame
 */
function changeMarks(changed, { x, floor }) {
  return changed.map((occasion, index) => {
    const at = x(occasion.time);
    const crowded = index + 1 < changed.length && x(changed[index + 1].time) - at < MARK_LABEL_WIDTH;
    return svg('g', { class: 'change' },
      svg('title', {}, changeWords(occasion)),
      svg('line', { class: 'mark', x1: at, x2: at, y1: CHART.top - 8, y2: floor }),
      !crowded && svg('text', { class: 'middle', x: at, y: 10 }, String(index + 1)));
  });
}

/**
 * @param {string} name Of the chart.
 * @param {Occasion[]} changed
 */
function changeList(name, changed) {
  const items = changed.map((occasion, index) => el('li', { value: index + 1 }, changeWords(occasion)));
  const earlier = items.slice(0, -CHANGES_LISTED);
  return [
    earlier.length > 0 && folded(`changes of ${name}`, counted(earlier.length, 'earlier change'),
      () => el('ol', { class: 'changes' }, earlier)),
    items.length > 0 && el('ol', { class: 'changes' }, items.slice(-CHANGES_LISTED)),
  ];
}

/**
 * Figures of another profile, size or method are not comparable, so each has a line of its own.
 * @param {TrendLine} line
 * @param {TrendLine[]} lines
 */
function trendLineName({ profile, method, labels }, lines) {
  const revised = lines.some((other) => other.method !== method);
  return [profile, labels.size && formatSize(labels.size), revised && `method ${method}`].filter(Boolean).join(', ');
}

/**
 * @param {Result} result
 * @param {TrendLine[]} lines Of one figure, the longest first.
 * @param {Occasion[]} occasions
 * @param {Figure | undefined} figure The result's own.
 */
function trendChart(result, lines, occasions, figure) {
  const [{ unit, title }] = lines;
  const name = lines.length > 1 && title ? title : seriesName(lines[0]);
  const values = lines.flatMap((line) => line.points.map((point) => point.value));
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = TREND_MARGIN * (unit === 'ratio' ? 1 : Math.abs(most));
  const up = valueAxis(least >= 0 ? Math.max(0, least - margin) : least - margin, most + margin, unit);
  const frame = chartFrame(`${name} over time`, timeAxis(occasions), up, TREND_HEIGHT);
  const { node, x, y } = frame;
  const changed = occasions.filter((occasion) => occasion.changes.length > 0);
  const kinds = lines.map((line, index) => (line.alerted ? 'alerted' : `line-${index % LINE_STYLES}`));
  append(node, [
    changeMarks(changed, frame),
    lines.map(({ points }, index) => svg('g', { class: `line ${kinds[index]}` },
      polyline(points.filter((point) => !point.disturbed).map((point) => [x(point.time), y(point.value)])),
      points.map(({ time, value, run, disturbed }) => dot(x(time), y(value),
        `${formatValue(value, unit)} in run ${run}, ${formatTime(time)}`, disturbed ? 'hollow' : '')))),
  ]);
  const absent = result.status === 'ok' ? 'not run' : result.status;
  const aside = [
    lines.some((line) => line.alerted) && [badge('bad', 'alert'), ' '],
    el('span', { class: 'value' }, figure ? formatFigure(figure) : absent),
  ];
  return chartCard(name, aside, node,
    lines.length > 1
      && el('ul', { class: 'legend' },
        lines.map((line, index) => legendItem(kinds[index], trendLineName(line, lines)))),
    changeList(`${result.name} ${name}`, changed));
}

/** @param {Series} series */
function trendKey({ headline, title, metric, labels, unit, deviceClock }) {
  return JSON.stringify([headline && title ? title : [metric, labels], unit, deviceClock]);
}

/**
 * @param {DeviceDocument} data
 * @param {Figure[]} figures
 */
function trendsSection({ shared, detail }, figures) {
  const charts = detail.results.flatMap((result) => {
    const occasions = unpackOccasions(shared, result);
    const all = result.trends.map(({ series, values, ...trend }) => ({
      ...shared.series[series],
      ...trend,
      points: values.flatMap((value, index) => (value === null ? [] : { ...occasions[index], value })),
    })).filter((line) => line.points.length > 0);
    return [...groupBy(all, trendKey)]
      .filter(([, lines]) => lines.length > 1 || lines[0].points.length > 1 || result.status !== 'ok')
      .map(([key, lines]) => ({
        alerted: lines.some((line) => line.alerted),
        card: trendChart(result, lines.sort((a, b) => b.points.length - a.points.length), occasions,
          figures.find((figure) => figure.benchmark === result.name && trendKey(figure) === key)),
      }));
  }).sort((a, b) => Number(b.alerted) - Number(a.alerted));
  return section('trends', 'Trends', charts.length > 0
    ? [
      hint('A numbered line marks the first run after a change. Hollow points are not comparable.'),
      chartGrid(charts.map((chart) => chart.card)),
    ]
    : hint('Trends appear once the history holds two runs of this device.'));
}
