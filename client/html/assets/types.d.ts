// The data that summary.cpp and detail.cpp write. Times are Unix seconds, and 0 is unknown.

type Labels = Record<string, string>;

interface Alert {
  kind: string;
  host: string;
  device: string;
  message: string;
  /** Every place that the cause touches. An empty device means the whole host. */
  affected: [host: string, device: string][];
  since: number;
  isNew: boolean;
}

interface Check {
  alerts: Alert[];
  muted: Alert[];
  watched: Alert[];
  inconclusive: Alert[];
  inconclusiveCount: number;
}

interface Host {
  name: string;
  labels: Labels;
  notes: string[];
  problems: string[];
}

interface Column {
  benchmark: string;
  title: string;
  unit: string;
  /** 1 if higher is better, -1 if lower is, else 0. */
  better: number;
}

interface Cell {
  value?: number | null;
  size?: string;
  disturbed?: boolean;
  deviation?: number;
  peers?: number;
  status?: string;
  reason?: string;
}

interface Device {
  /** An index into `hosts`. */
  host: number;
  id: string;
  name: string;
  type: string;
  platform: string;
  driver: string;
  measuredAt: number;
  problems: string[];
  warnings: string[];
  notes: string[];
  cells: Cell[];
}

interface Summary {
  version: string;
  runId: string;
  command: string;
  check: Check | null;
  hosts: Host[];
  columns: Column[];
  devices: Device[];
  findings: FleetFinding[];
}

interface Series {
  metric: string;
  labels: Labels;
  unit: string;
  title: string;
  deviceClock: boolean;
  headline: boolean;
}

interface Remarks {
  status?: string;
  reason?: string;
  details?: Labels;
  together?: number;
  parts?: [name: string, alone: number][];
}

type PackedFigure = [
  series: number,
  value: number | null,
  low: number | null,
  high: number | null,
  samples: number,
  remarks?: Remarks,
];

interface Finding {
  code: string;
  /** For administrators: the device is unwell. */
  warning: boolean;
  /** A warning for either audience. */
  costly: boolean;
  message: string;
  advice: string;
}

interface FleetFinding extends Finding {
  devices: number;
  /** The index of the device whose words these are. */
  example: number;
}

interface Trend {
  series: number;
  alerted: boolean;
  /** One for each of the result's occasions. */
  values: (number | null)[];
}

interface Result {
  name: string;
  status: string;
  measuredAt: number;
  conditions: Labels;
  findings: Finding[];
  figures: PackedFigure[];
  occasions: [time: number, driver: string, disturbed: number][];
  trends: Trend[];
}

interface Detail {
  facts: Labels;
  results: Result[];
}

interface DeviceDocument {
  series: Series[];
  detail: Detail;
}

// What the scripts make of that data.

interface Figure extends Series, Remarks {
  benchmark: string;
  value: number | null;
  low: number | null;
  high: number | null;
  samples: number;
}

interface Row {
  index: number;
  device: Device;
  host: Host;
  alerts: Alert[];
  needsAttention: boolean;
  /** The default order: the higher, the sooner. */
  concern: number;
  /** What the filter searches, in lower case. */
  words: string;
}

interface FleetState {
  filter: string;
  benchmark: string;
  concernOnly: boolean;
  /** "device", "concern" or a column's index. */
  sort: string | number;
  reversed: boolean;
  page: number;
}

interface Axis {
  low: number;
  high: number;
  ticks: [at: number, label: string][];
}

interface TrendPoint {
  time: number;
  driver: string;
  disturbed: boolean;
  value: number;
}

type Child = Node | string | null | undefined | false | Child[];
type Attributes = Record<string, string | number>;
