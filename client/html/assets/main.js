// Chooses the view from the address, and keeps a served page up to date.

const REFRESH_MS = 60_000;

/** @param {string} id */
function embedded(id) {
  return document.getElementById(id)?.textContent ?? '';
}

/** @param {string} address Relative, so that the page works under a proxy's prefix. */
async function fetchText(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server answered ${response.status}: ${await response.text()}`);
  return response.text();
}

function themeButton() {
  return button('Light / dark', () => {
    const { dataset } = document.documentElement;
    const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    dataset.theme = dark ? 'light' : 'dark';
  }, { id: 'theme' });
}

class Dashboard {
  // A file holds every device; a served page fetches the one that is opened.
  served = !document.getElementById('series');
  view = /** @type {HTMLElement} */ (document.getElementById('view'));
  masthead = /** @type {HTMLElement} */ (document.getElementById('masthead'));
  stale = el('span', { id: 'stale', role: 'status' });
  /** @type {FleetState} */
  state = { filter: '', benchmark: '', concernOnly: false, sort: 'concern', reversed: false, page: 0 };
  summaryText = embedded('summary');
  /** @type {Summary} */
  summary = JSON.parse(this.summaryText);
  rows = fleetRows(this.summary);

  start() {
    addEventListener('hashchange', () => this.show().then(() => scrollTo(0, 0)));
    if (this.served) setInterval(() => this.refresh(), REFRESH_MS);
    return this.show();
  }

  async show() {
    const address = location.hash;
    const wanted = new URLSearchParams(address.slice(1));
    this.showMasthead();
    const content = wanted.has('device') ? await this.deviceContent(wanted) : this.fleetContent();
    if (address === location.hash) keepingFocus(() => fill(this.view, {}, content));
  }

  showMasthead() {
    const { hosts, devices, check, version, runId, command } = this.summary;
    const newest = devices.reduce((time, device) => Math.max(time, device.measuredAt), 0);
    const alerts = check?.alerts.length ?? 0;
    const facts = [
      counted(hosts.length, 'host'), counted(devices.length, 'device'),
      newest > 0 && `measured ${formatTime(newest)}`, !this.served && runId && `run ${runId}`,
    ];
    document.title = alerts > 0 ? `clbench: ${counted(alerts, 'alert')}` : 'clbench';
    fill(this.masthead, {}, [
      el('h1', {}, el('a', { href: '#', title: `clbench ${version}` }, 'clbench')),
      alerts > 0 && badge('bad', counted(alerts, 'alert')),
      el('span', { class: 'hint', title: command }, facts.filter(Boolean).join(' · ')),
      this.stale,
      themeButton(),
    ]);
  }

  /** @returns {Child} */
  fleetContent() {
    const { summary, rows } = this;
    const advice = this.served ? ' They appear here once clbench-client run or nightly records some.' : '';
    return [
      summary.check && (rows.length > 0 || summary.check.alerts.length > 0) && alertsSection(summary.check, rows),
      failedHostsSection(summary),
      rows.length > 0
        ? fleetSection(summary, rows, this.state)
        : section('fleet', 'Fleet', el('p', { class: 'card' }, `No results.${advice}`)),
      fleetFindingsSection(summary.findings, rows, async (code) => {
        Object.assign(this.state, { filter: code, concernOnly: false, page: 0 });
        await this.show();
        document.getElementById('fleet')?.scrollIntoView();
      }),
    ];
  }

  /**
   * @param {URLSearchParams} wanted
   * @returns {Promise<Child>}
   */
  async deviceContent(wanted) {
    const row = this.rows.find(({ host, device }) =>
      host.name === wanted.get('host') && device.id === wanted.get('device'));
    try {
      if (!row) throw new Error('it is not among these results');
      return deviceView(row, this.served
        ? JSON.parse(await fetchText(`page/device?${wanted}`))
        : { series: JSON.parse(embedded('series')), detail: JSON.parse(embedded(`device-${row.index}`)) });
    } catch (error) {
      return section('error', 'Cannot show this device',
        el('p', { class: 'card' }, error instanceof Error ? error.message : String(error)),
        el('a', { href: '#' }, '← Fleet'));
    }
  }

  async refresh() {
    if (document.hidden) return;
    try {
      const text = await fetchText(`page/summary${location.search}`);
      this.stale.replaceChildren();
      if (text === this.summaryText) return;
      this.summary = JSON.parse(text);
      this.summaryText = text;
      this.rows = fleetRows(this.summary);
      if (typeof this.state.sort === 'number' && !this.summary.columns[this.state.sort]) this.state.sort = 'concern';
      // Someone who is reading a device keeps their place.
      if (location.hash.length <= 1) await this.show();
    } catch (error) {
      this.stale.replaceChildren(badge('warn', 'not updating', String(error)));
    }
  }
}

new Dashboard().start();
