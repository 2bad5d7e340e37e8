// Each headline over time, with driver changes marked.

const TREND_HEIGHT = 150;
const DAY = 86400;
// A steady series must look steady, so the axis reaches at least this share beyond its values.
const TREND_MARGIN = 0.05;
// The room that a driver's version takes above its mark.
const DRIVER_LABEL_WIDTH = 80;

/**
 * @param {TrendPoint[]} points
 * @returns {Axis}
 */
function timeAxis(points) {
  const low = points[0].time;
  const high = points[points.length - 1].time;
  /** @param {number} time */
  const label = (time) => (high - low > 3 * DAY ? formatTime(time).slice(0, 10) : formatTime(time).slice(5, 16));
  const margin = (high - low) * 0.03;
  return {
    low: low - margin,
    high: high + margin,
    ticks: [low, (low + high) / 2, high].map((time) => [time, label(time)]),
  };
}

/**
 * @param {TrendPoint[]} points
 * @param {ReturnType<typeof chartFrame>} frame
 */
function driverMarks(points, { x, floor }) {
  const known = points.filter((point) => point.driver);
  const changes = known.flatMap((point, index) => {
    const before = known[index - 1];
    if (!before || before.driver === point.driver) return [];
    return [{ at: x((before.time + point.time) / 2), from: before.driver, to: point.driver }];
  });
  return changes.map(({ at, from, to }, index) => {
    const crowded = index + 1 < changes.length && changes[index + 1].at - at < DRIVER_LABEL_WIDTH;
    return svg('g', { class: 'driver-change' },
      svg('title', {}, `Driver ${from} to ${to}`),
      svg('line', { class: 'mark', x1: at, x2: at, y1: CHART.top - 8, y2: floor }),
      !crowded && svg('text', { class: at > CHART.width / 2 ? 'end' : '', x: at, y: 10 }, `driver ${to}`));
  });
}

/**
 * @param {Series} series
 * @param {TrendPoint[]} points
 * @param {boolean} alerted
 */
function trendChart(series, points, alerted) {
  const { unit } = series;
  const values = points.map((point) => point.value);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = TREND_MARGIN * (unit === 'ratio' ? 1 : Math.abs(most));
  const up = valueAxis(least >= 0 ? Math.max(0, least - margin) : least - margin, most + margin, unit);
  const frame = chartFrame(`${seriesName(series)} over time`, timeAxis(points), up, TREND_HEIGHT);
  const { node, x, y } = frame;
  append(node, [
    driverMarks(points, frame),
    svg('g', { class: `line ${alerted ? 'alerted' : 'line-0'}` },
      polyline(points.filter((point) => !point.disturbed).map((point) => [x(point.time), y(point.value)])),
      points.map(({ time, value, driver, disturbed }) => dot(x(time), y(value),
        `${formatTime(time)}: ${formatValue(value, unit)}, driver ${driver || 'unknown'}`,
        disturbed ? 'hollow' : ''))),
  ]);
  const aside = [alerted && badge('bad', 'alert'), ' ', formatValue(values[values.length - 1], unit)];
  return chartCard(seriesName(series), aside, node);
}

/** @param {DeviceDocument} data */
function trendsSection({ series, detail }) {
  const trends = detail.results.flatMap((result) => result.trends.map((trend) => ({
    ...trend,
    points: result.occasions.flatMap(([time, driver, disturbed], index) => {
      const value = trend.values[index];
      return value === null ? [] : [{ time, driver, disturbed: disturbed > 0, value }];
    }),
  })));
  const charts = trends
    .filter((trend) => trend.points.length > 1)
    .sort((a, b) => Number(b.alerted) - Number(a.alerted))
    .map((trend) => trendChart(series[trend.series], trend.points, trend.alerted));
  return section('trends', 'Trends', charts.length > 0
    ? [hint('A dashed line marks a change of driver. Hollow points are not comparable.'), chartGrid(charts)]
    : hint('Trends appear once the history holds two comparable runs of this device.'));
}
