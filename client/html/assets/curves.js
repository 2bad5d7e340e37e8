// The curves of several devices on one scale: a chart for each variant, and a line for each device.

/**
 * @param {Scene} scene
 * @param {Row[]} rows
 * @param {DeviceDocument[]} documents One for each row.
 * @returns {Child}
 */
function curvesView(scene, rows, documents) {
  const { view, summary } = scene;
  const oneModel = rows.every((row) => row.device.name === rows[0].device.name);
  const names = rows.map((row) => [
    oneModel ? `${row.host.name} ${row.place}`.trim() : rowName(row),
    row.absence && `(${row.absence})`,
  ].filter(Boolean).join(' '));
  const figures = documents.flatMap((data, owner) => unpackFigures(data)
    .filter((figure) => isOnCurve(figure) && [figure.benchmark, ''].includes(view.benchmark))
    .map((figure) => ({ ...figure, owner })));
  /** @param {typeof figures} sweep */
  const curvesOf = (sweep) => [...groupBy(sweep, (figure) => String(figure.owner)).values()]
    .map((line) => ({ name: names[line[0].owner], style: line[0].owner, figures: line }));
  const sweeps = [...groupBy(figures, (figure) => metricKey(figure) + variantOf(figure, ['size'])).values()]
    .filter((sweep) => curvesOf(sweep).some((curve) => hasCurve(curve.figures)));
  return [
    viewHeading(scene, 'curves', `Curves of ${counted(rows.length, 'device')}`,
      cardList(rows.map((row) => el('li', {}, el('div', {},
        el('a', { href: deviceAddress(view, row) }, rowName(row)), ' ',
        describeAbsence(row, summary)
          || `Measured ${formatTime(row.device.measuredAt)}, driver ${row.device.driver || 'unknown'}.`))))),
    sizeSection(sweeps, (some) =>
      chartGrid(some.map((sweep) => curvesChart(curvesOf(sweep), variantOf(sweep[0], ['size']))))),
  ];
}
