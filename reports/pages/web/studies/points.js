// The points of a sweep or a plan, and their table.
import { html } from "collsim/common/dom.js";
import { bandwidth, bytes, count, dollars, formatOf, magnitude, percent, seconds, watts } from "collsim/common/format.js";
import { table } from "collsim/common/table.js";
import { card, picker } from "collsim/common/widgets.js";

/** @import { Column } from "collsim/common/table.js" */
/** @typedef {{name: string, values: string[], settings: string[], amounts: (number | null)[], value_at: number[]}} Axis */
/** @typedef {{axes: Axis[], fixed: string, columns: string[], rows: (number | string | boolean | null)[][]}} Grid */
/**
 * @typedef {object} Point
 * @property {number[]} at its value on each axis
 * @property {string} settings the same in words
 * @property {Record<string, number | null>} figures
 * @property {string} ran
 * @property {string} reason
 * @property {boolean} usable whether it ran, and fits in memory
 * @property {boolean} meets
 * @property {boolean} onFront
 */
/** @typedef {{key: string, title: string, format: (value: number) => string, moreIsBetter?: boolean}} Metric */

/** @type {Metric[]} */
const metrics = [
  { key: "fleet.mean_wait_s", title: "Mean wait", format: seconds },
  { key: "fleet.p90_wait_s", title: "p90 wait", format: seconds },
  { key: "fleet.goodput", title: "Goodput", format: percent, moreIsBetter: true },
  { key: "campaign.time_s", title: "Time to train", format: seconds },
  { key: "campaign.p90_s", title: "p90 to train", format: seconds },
  { key: "campaign.cost_usd", title: "Cost of the run", format: dollars },
  { key: "campaign.goodput", title: "Goodput", format: percent, moreIsBetter: true },
  { key: "time_to_train_s", title: "Time to train", format: seconds },
  { key: "tokens_per_s", title: "Tokens a second", format: magnitude, moreIsBetter: true },
  { key: "time_s", title: "Time", format: seconds },
  { key: "cost_usd", title: "Cost to buy", format: dollars },
  { key: "p99_s", title: "p99 time", format: seconds },
  { key: "min_s", title: "Fastest trial", format: seconds },
  { key: "busbw_bytes_per_s", title: "Bus bandwidth", format: bandwidth, moreIsBetter: true },
  { key: "model_flops_per_gpu_per_s", title: "FLOP/s a GPU", format: magnitude, moreIsBetter: true },
  { key: "memory_per_gpu_bytes", title: "Memory a GPU", format: bytes },
  { key: "gpus", title: "GPUs", format: count },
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
    if (named.trial_count === 1) named.p99_s = named.min_s = null;
    if (named["campaign.time_s"]) named.time_to_train_s = null;
    return {
      at: axes.map((axis) => axis.value_at[point]),
      settings: axes.map(({ settings, value_at }) => settings[value_at[point]]).join("\n"),
      figures: /** @type {Point["figures"]} */ (named),
      ran: [named.algorithm, named.protocol, named.layout].filter(Boolean).join(" "),
      reason: `${named.reason ?? ""}`,
      usable: named.status === "done" && named.fits_in_memory !== false,
      meets: named.meets === true,
      onFront: named.on_front === true,
    };
  });
}

/**
 * The main ones that some point has.
 * @param {Point[]} points
 */
export function mainMetricsOf(points) {
  /** @param {string} key */
  const has = (key) => points.some(({ figures }) => typeof figures[key] === "number");
  return metrics.filter(({ key }) => has(key))
    .map((metric) => (metric.key === "time_s" && has("tokens_per_s") ? { ...metric, title: "Step time" } : metric));
}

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

/** @param {Point[]} points */
export const priceNote = (points) => (points.some(({ figures }) => figures.illustrative_prices) ? " Prices are illustrative." : "");

/** @param {Grid} grid */
export const fixedNote = ({ fixed }) => fixed && ` Throughout, ${fixed}.`;

/**
 * @param {string} title
 * @param {Grid} grid
 * @param {Point[]} points
 * @param {Point} [chosen]
 */
export function pointsCard(title, grid, points, chosen) {
  /** @type {Column<Point>[]} */
  const settings = grid.axes.map(({ name, values, amounts }, axis) =>
    ({ title: name, value: ({ at }) => amounts[at[axis]] ?? values[at[axis]], text: ({ at }) => values[at[axis]] }));
  /** @param {Point} point */
  const standing = (point) => [point === chosen && "chosen", point.onFront && "Pareto", point.reason && "ruled out"].filter(Boolean).join(", ");
  const [shown, others] = [mainMetricsOf(points), otherMetricsOf(points)];
  const chosenFirst = d3.sort(points, (point) => point !== chosen);
  const typed = new Map();
  const draw = () => table([{ title: "Standing", value: standing }, ...settings,
    { title: "Verdict", value: ({ meets, reason }) => meets ? "meets the plan" : reason },
    ...shown.map(({ key, title, format }) => ({ title, format, value: (/** @type {Point} */ { figures }) => figures[key] })),
    { title: "Ran", value: ({ ran }) => ran }], chosenFirst, (point) => point === chosen, typed);
  const holder = html("div", {}, draw());
  const more = picker("Add a column", ["", ...others.map(({ title }) => title)], (index) => {
    if (index > 0 && !shown.includes(others[index - 1])) shown.unshift(others[index - 1]);
    holder.replaceChildren(draw());
  });
  return card(title, `Click a heading to sort.${fixedNote(grid)}${priceNote(points)}`, html("div", { class: "controls" }, more), holder);
}
