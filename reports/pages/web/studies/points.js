// The points of a sweep or a plan, and their table.
import { bandwidth, bytes, count, dollars, magnitude, seconds, watts } from "collsim/common/format.js";
import { table } from "collsim/common/table.js";
import { card } from "collsim/common/widgets.js";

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
 * Those that some point has.
 * @param {Point[]} points
 */
export const metricsOf = (points) => metrics.filter(({ key }) => points.some(({ figures }) => typeof figures[key] === "number"));

/**
 * @param {string} title
 * @param {Axis[]} axes
 * @param {Point[]} points
 */
export function pointsCard(title, axes, points) {
  /** @type {Column<Point>[]} */
  const settings = axes.map(({ name, values }, axis) => ({ title: name, value: ({ at }) => at[axis], text: ({ at }) => values[at[axis]] }));
  /** @type {Column<Point>[]} */
  const results = metricsOf(points).map(({ key, title, format }) => ({ title, format, value: ({ figures }) => figures[key] }));
  const caveat = points.some(({ figures }) => figures.illustrative_prices) ? " Prices are illustrative." : "";
  return card(title, `Click a heading to sort.${caveat}`, table([...settings,
    { title: "Verdict", value: ({ meets, reason }) => meets ? "meets the plan" : reason },
    ...results,
    { title: "Ran", value: ({ ran }) => ran }], points));
}
