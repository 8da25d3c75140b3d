// The points of a sweep or a plan, and their table.
import { html } from "collsim/common/dom.js";
import { bandwidth, bytes, count, dollars, magnitude, percent, seconds, watts } from "collsim/common/format.js";
import { table } from "collsim/common/table.js";
import { card, picker } from "collsim/common/widgets.js";

/** @import { Column } from "collsim/common/table.js" */
/** @typedef {{name: string, values: string[], value_at: number[]}} Axis */
/** @typedef {{axes: Axis[], columns: string[], rows: (number | string | boolean | null)[][]}} Grid */
/**
 * @typedef {object} Point
 * @property {number[]} at its value on each axis
 * @property {string} settings the same in words
 * @property {Record<string, number | null>} figures
 * @property {string} ran
 * @property {string} reason
 * @property {boolean} meets
 * @property {boolean} onFront
 */
/** @typedef {{key: string, title: string, format: (value: number) => string, moreIsBetter?: boolean}} Metric */

/** @type {Metric[]} */
const metrics = [
  { key: "tokens_per_s", title: "Tokens a second", format: magnitude, moreIsBetter: true },
  { key: "time_s", title: "Time", format: seconds },
  { key: "p99_s", title: "p99 time", format: seconds },
  { key: "min_s", title: "Fastest trial", format: seconds },
  { key: "time_to_train_s", title: "Time to train", format: seconds },
  { key: "busbw_bytes_per_s", title: "Bus bandwidth", format: bandwidth, moreIsBetter: true },
  { key: "model_flops_per_gpu_per_s", title: "FLOP/s a GPU", format: magnitude, moreIsBetter: true },
  { key: "memory_per_gpu_bytes", title: "Memory a GPU", format: bytes },
  { key: "gpus", title: "GPUs", format: count },
  { key: "cost_usd", title: "Cost", format: dollars },
  { key: "network_cost_usd", title: "Network cost", format: dollars },
  { key: "power_w", title: "Power", format: watts },
];

/**
 * @param {Grid} grid
 * @returns {Point[]}
 */
export function pointsOf({ axes, columns, rows }) {
  return rows.map((row, point) => {
    const named = Object.fromEntries(columns.map((column, index) => [column, row[index]]));
    if (named.trial_count === 1) named.p99_s = null;
    return {
      at: axes.map((axis) => axis.value_at[point]),
      settings: axes.map(({ name, values, value_at }) => `${name} ${values[value_at[point]]}`).join("\n"),
      figures: /** @type {Point["figures"]} */ (named),
      ran: [named.algorithm, named.protocol].filter(Boolean).join(" "),
      reason: `${named.reason ?? ""}`,
      meets: named.meets === true,
      onFront: named.on_front === true,
    };
  });
}

/**
 * The unit that a key ends in, or that of the nearest parent that has one.
 * @param {string} key
 * @returns {Metric["format"]}
 */
function formatOf(key) {
  if (key.endsWith("bytes_per_s")) return bandwidth;
  if (key.endsWith("_s") && !key.endsWith("_per_s")) return seconds;
  if (key.endsWith("bytes")) return bytes;
  if (key.endsWith("_usd")) return dollars;
  if (/(utilization|fraction|goodput)$/.test(key)) return percent;
  return key.includes(".") ? formatOf(key.slice(0, key.lastIndexOf("."))) : magnitude;
}

/**
 * The main ones that some point has.
 * @param {Point[]} points
 */
const mainMetricsOf = (points) => metrics.filter(({ key }) => points.some(({ figures }) => typeof figures[key] === "number"));

/**
 * The other figures of a run, where they differ between points.
 * @param {Point[]} points
 * @returns {Metric[]}
 */
const otherMetricsOf = (points) => Object.keys(points[0].figures)
  .filter((key) => !metrics.some((metric) => metric.key === key))
  .filter((key) => new Set(points.map(({ figures }) => figures[key]).filter((value) => typeof value === "number")).size > 1)
  .map((key) => ({ key, title: key, format: formatOf(key), moreIsBetter: /(_per_s|flops_utilization|goodput)$/.test(key) }));

/** @param {Point[]} points */
export const metricsOf = (points) => [...mainMetricsOf(points), ...otherMetricsOf(points)];

/**
 * @param {string} title
 * @param {Axis[]} axes
 * @param {Point[]} points
 */
export function pointsCard(title, axes, points) {
  /** @type {Column<Point>[]} */
  const settings = axes.map(({ name, values }, axis) => ({ title: name, value: ({ at }) => at[axis], text: ({ at }) => values[at[axis]] }));
  const [shown, others] = [mainMetricsOf(points), otherMetricsOf(points)];
  const draw = () => table([...settings,
    { title: "Verdict", value: ({ meets, reason }) => meets ? "meets the plan" : reason },
    ...shown.map(({ key, title, format }) => ({ title, format, value: (/** @type {Point} */ { figures }) => figures[key] })),
    { title: "Ran", value: ({ ran }) => ran }], points);
  const holder = html("div", {}, draw());
  const more = picker("Add a column", ["", ...others.map(({ title }) => title)], (index) => {
    if (index > 0 && !shown.includes(others[index - 1])) shown.unshift(others[index - 1]);
    holder.replaceChildren(draw());
  });
  const caveat = points.some(({ figures }) => figures.illustrative_prices) ? " Prices are illustrative." : "";
  return card(title, `Click a heading to sort.${caveat}`, html("div", { class: "controls" }, more), holder);
}
