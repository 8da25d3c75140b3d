// The page of `bench` and of `calibrate`: bandwidth and time against size.
import { amountScale, chart, plot } from "collsim/common/chart.js";
import { categories } from "collsim/common/colours.js";
import { html } from "collsim/common/dom.js";
import { bandwidth, bytes, rounded, seconds } from "collsim/common/format.js";
import { table } from "collsim/common/table.js";
import { card, picker } from "collsim/common/widgets.js";

/**
 * @typedef {object} Row
 * @property {number} size_bytes
 * @property {number} time_s
 * @property {number} busbw_bytes_per_s
 * @property {[low: number, high: number]} range_s
 * @property {string} dtype
 * @property {string | null} reduction
 * @property {number | null} root
 * @property {string} algorithm
 * @property {string | null} protocol
 * @property {number} [measured_s]
 * @property {number} [before_s] predicted before a fit
 * @property {number} [table]
 */
/**
 * @typedef {object} Calibration
 * @property {{name: string, factor: number, finding: keyof typeof knobFindings}[]} knobs
 * @property {{rows: {before_s: number}[]}[]} tables without the rows of size 0
 */
/** @typedef {{name: string, ratio: number, suspect: boolean}} Host */
/** @typedef {{names: string[], worst_table: number, caveats: string[][], hosts: Host[], bench: {rows: Row[], tables?: {verdict: string}[]}, calibration?: Calibration}} Data */
/** @typedef {{name: string, table: number, rows: Row[]}} Curve */
/** @typedef {{label: string, scale: (values: number[]) => Plot.ScaleOptions, format: (value: number) => string, of: (row: Row, time: number) => number}} Quantity */

const knobFindings = {
  fitted: "fitted",
  at_bound: "at its bound: check the scenario",
  no_effect: "not determined: too little effect on these rows",
  confounded: "not determined: others have the same effect",
};

/** @type {Quantity} */
const busBandwidth = { label: "Bus bandwidth", scale: () => amountScale([0]), format: bandwidth, of: (row, time) => row.busbw_bytes_per_s * row.time_s / time };
/** @type {Quantity} */
const latency = { label: "Time", scale: amountScale, format: seconds, of: (_, time) => time };

/** @param {Row} row */
const method = (row) => [row.algorithm, row.protocol].filter(Boolean).join(" ");

/**
 * One for each table, type, reduction and root.
 * @param {Data} data
 * @returns {Curve[]}
 */
function curvesOf({ names, bench, calibration }) {
  return names.flatMap((name, index) => {
    /** @type {Map<string, Row[]>} */
    const kinds = new Map();
    bench.rows.filter((row) => (row.table ?? 0) === index && row.size_bytes > 0).forEach((row, place) => {
      const kind = [names.length > 1 ? `${index + 1}. ${name}` : name, row.dtype, row.reduction, row.root !== null && `root ${row.root}`].filter(Boolean).join(", ");
      if (!kinds.has(kind)) kinds.set(kind, []);
      kinds.get(kind)?.push({ ...row, before_s: calibration?.tables[index].rows[place].before_s });
    });
    return [...kinds].map(([kind, rows]) => ({ name: kind, table: index, rows }));
  });
}

/**
 * Powers of two, as many as have room.
 * @param {Row[]} rows
 * @param {number} width
 */
function sizeTicks(rows, width) {
  const powers = rows.map((row) => Math.log2(row.size_bytes));
  const [low, high] = [Math.ceil(Math.min(...powers)), Math.floor(Math.max(...powers))];
  const step = [1, 2, 5, 10].find((each) => (high - low) / each < width / 85) ?? 20;
  const ticks = Array.from({ length: high + 1 }, (_, power) => power).filter((power) => power >= low && power % step === 0);
  return ticks.length > 0 ? ticks.map((power) => 2 ** power) : rows.slice(0, 1).map((row) => row.size_bytes);
}

/**
 * @param {Row[]} all
 * @param {Quantity} quantity
 * @param {number} width
 */
function againstSize(all, { label, scale: scaleOf, format, of }, width) {
  const rows = all.filter((row) => row.time_s > 0);
  const { legend, scale } = categories(rows.map(method));
  const measured = rows.filter((row) => row.measured_s);
  const unfitted = rows.filter((row) => row.before_s);
  if (measured.length > 0) legend.push({ label: "measured", glyph: "×", colour: "var(--ink)" });
  legend.push({ label: "range of healthy clusters", colour: "var(--line)" });
  if (unfitted.length > 0) legend.push({ label: "before the fit", glyph: "╍", colour: "var(--muted)" });

  /** @param {"time_s" | "measured_s" | "before_s"} key */
  const at = (key) => ({ x: "size_bytes", y: (/** @type {Row} */ row) => of(row, row[key] ?? NaN) });
  /** @param {Row} row */
  const tip = (row) => `${bytes(row.size_bytes)} by ${method(row)}\npredicted ${format(of(row, row.time_s))}`
    + (row.measured_s ? `\nmeasured ${format(of(row, row.measured_s))}` : "");
  const times = rows.flatMap((row) => [...row.range_s, row.measured_s || row.time_s, row.before_s || row.time_s]);
  const picture = plot({
    width,
    x: { type: "log", label: "Size", inset: 8 },
    y: { ...scaleOf(times), label, tickFormat: format },
    color: scale,
    marks: [
      Plot.axisX(sizeTicks(rows, width), { text: bytes }),
      Plot.areaY(rows, { x: "size_bytes", y1: (row) => of(row, row.range_s[0]), y2: (row) => of(row, row.range_s[1]), fill: "var(--line)", fillOpacity: 0.6, sort: "size_bytes" }),
      Plot.line(unfitted, { ...at("before_s"), stroke: "var(--muted)", strokeDasharray: "4 4", sort: "size_bytes" }),
      Plot.line(rows, { ...at("time_s"), stroke: "var(--muted)", sort: "size_bytes" }),
      Plot.dot(rows, { ...at("time_s"), fill: method, r: 4.5, title: tip, tip: true }),
      Plot.dot(measured, { ...at("measured_s"), symbol: "times", stroke: "var(--ink)", r: 4 }),
    ],
  });
  return { picture, legend };
}

/** @param {Row[]} rows */
const rowTable = (rows) => table([
  { title: "Size", value: (row) => row.size_bytes, format: bytes },
  { title: "Algorithm", value: method },
  { title: "Predicted", value: (row) => row.time_s, format: seconds },
  { title: "Measured", value: (row) => row.measured_s, format: seconds },
  { title: "Measured / predicted", value: (row) => row.measured_s && row.time_s ? row.measured_s / row.time_s : null, format: (ratio) => ratio.toFixed(2) },
  { title: "Predicted bus bandwidth", value: (row) => row.busbw_bytes_per_s, format: bandwidth },
  { title: "Measured bus bandwidth", value: (row) => row.measured_s ? busBandwidth.of(row, row.measured_s) : null, format: bandwidth },
], rows, (row) => (row.measured_s ?? 0) > row.range_s[1]);

/**
 * @param {HTMLElement} main
 * @param {Data} data
 */
export function draw(main, data) {
  const curves = curvesOf(data);
  const tables = data.calibration ? [] : data.bench.tables ?? [];
  const body = html("div", { class: "stack" });
  /** @param {Curve} curve */
  const show = ({ name, table: index, rows }) => body.replaceChildren(
    ...tables.length > 1 ? [html("p", { class: "card verdict" }, tables[index].verdict)] : [],
    ...[busBandwidth, latency].map((quantity) => chart({
      title: `${quantity.label} by size`,
      note: `${name}. Each prediction has the colour of the algorithm in use.`,
      warnings: data.names.length > 1 ? data.caveats[index] : undefined,
      draw: (width) => againstSize(rows, quantity, width),
    }).element),
    card("Rows", rows.some((row) => row.measured_s) ? "Marked rows are slower than the range of healthy clusters." : "", rowTable(rows)));

  const first = Math.max(0, curves.findIndex((curve) => curve.table === data.worst_table));
  if (data.hosts.length > 0) {
    main.append(card("Hosts", "Each against its peers. Suspects are marked.", table([
      { title: "Host", value: (host) => host.name },
      { title: "Ratio", value: (host) => host.ratio, format: rounded },
    ], data.hosts, (host) => host.suspect)));
  }
  main.append(picker("Table", curves.map(({ name }) => name), (index) => show(curves[index]), first), body);
  if (curves.length > 0) show(curves[first]);
  if (data.calibration) {
    main.append(card("Parameters", "Each factor scales a group of the library's figures.", table([
      { title: "Parameter", value: (knob) => knob.name },
      { title: "Factor", value: (knob) => knob.factor, format: rounded },
      { title: "Finding", value: (knob) => knobFindings[knob.finding] },
    ], data.calibration.knobs)));
  }
}
