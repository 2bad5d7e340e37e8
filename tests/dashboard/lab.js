// A made-up lab that a test can change night by night, through the real client. Nothing here was measured.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const { CLIENT = '' } = process.env;
const DAY_MS = 86_400_000;
const STARTED = Date.now();
export const LAST_NIGHT = 11;
export const SIZES = [4096, 16384, 65536, 2 ** 20, 3 * 2 ** 20, 2 ** 27];

/**
 * @param {string} metric
 * @param {number} value
 * @param {string} unit
 * @param {string} title Empty unless it is a headline.
 * @param {Record<string, string>} labels
 */
export function figure(metric, value, unit, title, labels = {}) {
  return {
    metric, labels, value, unit, title, headline: title !== '', status: 'STATUS_OK', clock: 'CLOCK_HOST',
    better: unit === 's' ? 'BETTER_LOWER' : 'BETTER_HIGHER', ci_low: value * 0.99, ci_high: value * 1.01,
    samples: 15, converged: true,
  };
}

/**
 * @param {number} slot
 * @param {{peak?: number, trip?: number, driver?: string, width?: number, sizes?: number[], profile?: string}} traits
 */
export function card(slot, traits = {}) {
  const { peak = 50e9, trip = 10e-6, driver = '1.0', width = 16, sizes = SIZES, profile = 'STANDARD' } = traits;
  const context = { driver_version: driver, link: { gigatransfers: 32, width } };
  /** @type {(name: string, measurements: ReturnType<typeof figure>[]) => Record<string, any>} */
  const result = (name, measurements) => (
    { name, measurements, context, status: 'STATUS_OK', profile: `PROFILE_${profile}`, method_version: 1 });
  const address = `0000:${slot + 3}b:00.0`;
  return {
    id: `sample-${address}`, pci_address: address, name: 'Sample GPU', type: 'DEVICE_TYPE_GPU', status: 'STATUS_OK',
    driver_version: driver,
    benchmarks: [
      result('transfer', sizes.map((size) => figure('bandwidth', size / (1e-6 + size / peak), 'B/s',
        size === sizes.at(-1) ? 'To device' : '', { size: String(size) }))),
      result('launch', [figure('round_trip', trip, 's', 'Round trip')]),
      result('compute', [figure('peak', 29.954e12, 'FLOP/s', 'fp32')]),
    ],
  };
}

/**
 * @param {number} number
 * @param {ReturnType<typeof card>[]} devices
 * @param {Record<string, unknown>} more
 */
export function host(number, devices, more = {}) {
  const room = number > 8 ? 'B2' : number > 4 ? 'B' : 'A';
  return { name: `lab-${String(number).padStart(2, '0')}`, status: 'STATUS_OK', labels: { room }, devices, ...more };
}

/**
 * lab-01 has two cards, and so had lab-08, whose faster one is gone from night 9. lab-02's link narrows on night 10,
 * when a new driver slows launches on lab-03, lab-04 and lab-07. lab-05 is unreachable from then. lab-06's launch
 * crashes on the last night. lab-07's compute never converges. lab-09 was last measured on night 2. The cards that
 * are gone, unreachable or stale were the fastest.
 * @param {number} night
 */
export function plantedFaults(night) {
  const late = night >= 10;
  const [crashing, loose] = [card(0), card(0, late ? { trip: 17e-6, driver: '2.0' } : {})];
  if (night === LAST_NIGHT) {
    Object.assign(crashing.benchmarks[1], { status: 'STATUS_CRASHED', error: 'SIGSEGV in clFinish', measurements: [] });
  }
  loose.benchmarks[2].measurements[0].converged = false;
  /** @type {(device: ReturnType<typeof card>, severity: string) => typeof device} */
  const advised = (device, severity) => {
    device.benchmarks[0].findings = [{ code: 'pageable-slow', severity, message: 'Pageable memory is slow.' }];
    return device;
  };
  return [
    host(1, [advised(card(0, { peak: 51e9 }), 'SEVERITY_WARNING'), advised(card(1), 'SEVERITY_NOTE')]),
    host(2, [card(0, late ? { peak: 25e9, width: 8 } : {})]),
    host(3, [card(0, late ? { trip: 18e-6, driver: '2.0' } : {})]),
    host(4, [card(0, late ? { trip: 16e-6, driver: '2.0' } : {})]),
    late
      ? host(5, [], { status: 'STATUS_UNREACHABLE', error: 'connection refused' })
      : host(5, [card(0, { peak: 53e9 })]),
    host(6, [crashing]),
    host(7, [advised(loose, 'SEVERITY_NOTE')]),
    host(8, night >= 9 ? [card(0)] : [card(0), card(1, { peak: 54e9 })]),
    ...night <= 2 ? [host(9, [card(0, { peak: 55e9 })])] : [],
  ];
}

export class Lab {
  folder = mkdtempSync(join(tmpdir(), 'clbench-page-'));
  options = ['--db', join(this.folder, 'history.db')];
  /** @type {import('node:child_process').ChildProcess[]} */
  servers = [];
  files = 0;

  /** @param {(night: number) => ReturnType<typeof host>[]} hostsOn */
  constructor(hostsOn, firstNight = 0) {
    for (let night = firstNight; night <= LAST_NIGHT; night++) this.record(`night-${night}`, night, hostsOn(night));
  }

  /**
   * @param {string} name
   * @param {string} content
   */
  write(name, content) {
    writeFileSync(join(this.folder, name), content);
    return join(this.folder, name);
  }

  /**
   * Writes a report, and says where. The last night was four hours ago.
   * @param {string} run
   * @param {number} night
   * @param {ReturnType<typeof host>[]} hosts
   */
  report(run, night, hosts) {
    const time = new Date(STARTED - (LAST_NIGHT - night + 1 / 6) * DAY_MS).toISOString();
    for (const result of hosts.flatMap((each) => each.devices).flatMap((device) => device.benchmarks)) {
      Object.assign(result, { run_id: run, measured_at: time });
    }
    return this.write(`${run}.json`, JSON.stringify({ schema_version: 1, run_id: run, started_at: time, hosts }));
  }

  /** @param {Parameters<Lab['report']>} report */
  record(...report) {
    execFileSync(CLIENT, [...this.options, 'import', this.report(...report)]);
  }

  /** @param {string[]} command */
  print(...command) {
    const { stdout, stderr } = spawnSync(CLIENT, [...this.options, ...command], { encoding: 'utf8', maxBuffer: 1e8 });
    if (!stdout) throw new Error(stderr);
    return stdout;
  }

  /** @param {string[]} command */
  file(...command) {
    return `file://${this.write(`${this.files++}.html`, this.print(...command, '--format', 'html'))}`;
  }

  /** @param {string[]} options */
  async serve(...options) {
    const server = spawn(CLIENT, [...this.options, 'serve', '--listen', '127.0.0.1:0', ...options]);
    this.servers.push(server);
    const [line] = await once(server.stdout, 'data');
    return { server, url: `${/http:\S+/.exec(String(line))?.[0]}/` };
  }

  close() {
    for (const server of this.servers) server.kill('SIGKILL');
    rmSync(this.folder, { recursive: true });
  }
}
