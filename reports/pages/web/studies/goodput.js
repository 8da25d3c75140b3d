// How much of a campaign is work, by the size of its cluster.
import { chart, plot } from "collsim/common/chart.js";
import { categories } from "collsim/common/colours.js";
import { percent } from "collsim/common/format.js";

/** @import { Axis, Point } from "collsim/studies/points.js" */

/**
 * A line for each setting of the axes that are not the size.
 * @param {Axis[]} axes
 * @param {Point[]} all
 */
export function goodputChart(axes, all) {
  const points = all.filter(({ usable, figures }) => usable && figures["campaign.goodput"]);
  /** @param {number} axis */
  const sizesAlong = (axis) => new Set(points.map(({ at, figures }) => JSON.stringify([at.with(axis, 0), figures.gpus]))).size
    / new Set(points.map(({ at }) => `${at.with(axis, 0)}`)).size;
  const size = d3.maxIndex(axes.keys(), sizesAlong);
  /** @param {Point} point */
  const line = ({ settings }) => settings.split("\n").toSpliced(size, 1).join(", ") || "goodput";
  const { legend, scale } = categories(points.map(line));
  const at = { x: (/** @type {Point} */ { figures }) => figures.gpus, y: (/** @type {Point} */ { figures }) => figures["campaign.goodput"] };
  return chart({
    title: "Goodput against scale",
    note: "The share of the time that goes on work which is kept.",
    draw: (width) => ({
      legend,
      picture: plot({
        width,
        x: { label: "GPUs", ticks: width / 110, nice: true, inset: 10 },
        y: { label: "Goodput", tickFormat: percent, grid: true, nice: true },
        color: scale,
        marks: [
          Plot.line(points, { ...at, stroke: line, sort: at.x }),
          Plot.dot(points, { ...at, fill: line, tip: true, title: (point) => `${point.settings}\n${percent(at.y(point) ?? 0)}` }),
        ],
      }),
    }),
  }).element;
}
