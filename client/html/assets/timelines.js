// What overlapped: the parts one after the other, above the same parts started together.

const TIMELINE = { left: 76, right: 8, lane: 20, gap: 3, apart: 12, letter: 5.5 };
const TIMELINES_SHOWN = 6;

/** @param {Figure} figure */
function timelineChart(figure) {
  const { parts = [], together = 0 } = figure;
  const serial = parts.reduce((sum, [, alone]) => sum + alone, 0);
  const span = Math.max(serial, together);
  /** @param {number} seconds */
  const x = (seconds) => TIMELINE.left + (seconds / span) * (CHART.width - TIMELINE.left - TIMELINE.right);
  /** @type {(index: number, start: number, y: number) => Child} */
  const bar = (index, start, y) => {
    const [name, alone] = parts[index];
    const text = `${name} ${formatValue(alone, 's')}`;
    const width = Math.max(1, x(start + alone) - x(start));
    const fitting = [text, name].find((label) => (label.length + 1) * TIMELINE.letter < width);
    return svg('svg', { x: x(start), y, width, height: TIMELINE.lane },
      svg('title', {}, text),
      svg('rect', { class: `part line-${index % LINE_STYLES}`, width: '100%', height: '100%', rx: 3 }),
      svg('text', { class: 'on-part', x: 6, y: 14 }, fitting));
  };

  // Only durations are measured, so the first part is drawn from the start and the others up to the end.
  const starts = parts.map(([, alone], index) => (index === 0 ? 0 : Math.max(0, together - alone)));
  const from = Math.max(...starts);
  const until = Math.min(...parts.map(([, alone], index) => starts[index] + alone));
  const top = TIMELINE.lane + TIMELINE.apart;
  const bottom = top + parts.length * (TIMELINE.lane + TIMELINE.gap);
  const verdict = `${formatValue(together, 's')} together, ${formatValue(serial, 's')} in turn`;
  let elapsed = 0;
  const picture = svg('svg', { viewBox: `0 0 ${CHART.width} ${bottom + 20}`, role: 'img', 'aria-label': verdict },
    svg('text', { x: 0, y: 14 }, 'In turn'),
    parts.map(([, alone], index) => bar(index, (elapsed += alone) - alone, 0)),
    svg('text', { x: 0, y: top + 14 }, 'Together'),
    until > from && svg('rect', {
      class: 'overlapped', x: x(from), y: top - 5, width: x(until) - x(from), height: bottom - top + 7,
    }),
    starts.map((start, index) => bar(index, start, top + index * (TIMELINE.lane + TIMELINE.gap))),
    svg('line', { class: 'mark', x1: x(together), x2: x(together), y1: top - 5, y2: bottom + 4 }),
    svg('text', { x: TIMELINE.left, y: bottom + 17 }, verdict));
  return chartCard(seriesName(figure), figure.value !== null && formatFigure(figure), picture);
}

/** @param {Figure[]} figures */
function timelinesSection(figures) {
  const all = figures.filter(({ parts, together }) => parts?.length && Number(together) > 0);
  const headlines = all.filter((figure) => figure.headline);
  const shown = headlines.length > 0 ? headlines : all.slice(0, TIMELINES_SHOWN);
  const rest = all.filter((figure) => !shown.includes(figure));
  return all.length > 0 && section('timelines', 'What overlapped',
    hint('0 is serial and 1 is fully hidden. Lengths are measured; the shaded band is the overlap that they imply.'),
    chartGrid(shown.map(timelineChart)),
    rest.length > 0 && folded('timelines', counted(rest.length, 'more variant'),
      () => chartGrid(rest.map(timelineChart))));
}
