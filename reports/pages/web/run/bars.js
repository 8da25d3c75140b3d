// Times as bars, each under its name, so that long names fit a narrow window.
import { plot } from "collsim/common/chart.js";
import { seconds } from "collsim/common/format.js";

/** @typedef {{name: string, parts: {time: number, colour: string}[], remark: string}} Bar */

/**
 * They fall on round numbers of the unit that their labels have.
 * @param {number} longest
 * @param {number} width
 */
export function timeTicks(longest, width) {
  const unit = [86400, 3600].find((length) => longest > 2 * length) ?? 1;
  return d3.ticks(0, longest / unit, width / 130).map((tick) => tick * unit);
}

/**
 * @param {Bar[]} bars
 * @param {number} width
 * @param {Plot.ScaleOptions} x
 */
export function captionedBars(bars, width, x) {
  const pieces = bars.flatMap(({ parts }, row) => {
    let end = 0;
    return parts.map(({ time, colour }) => ({ row, colour, from: end, to: (end += Math.max(time, 0)) }));
  });
  const room = Math.floor((width - 30) / 6.6);
  /** @param {Bar} bar */
  const caption = ({ name, remark }) =>
    `${name.length + remark.length + 2 > room ? `${name.slice(0, Math.max(8, room - remark.length - 3))}…` : name}: ${remark}`;
  return plot({
    width, height: 38 * bars.length + 46, marginLeft: 10, marginTop: 4,
    x,
    y: { axis: null, domain: [bars.length, 0] },
    color: { type: "identity" },
    marks: [
      Plot.rect(pieces, { x1: "from", x2: "to", y1: ({ row }) => row + 0.5, y2: ({ row }) => row + 0.88, fill: "colour" }),
      Plot.text(bars, { frameAnchor: "left", y: (_, row) => row + 0.25, text: caption, title: "name" }),
    ],
  });
}

/**
 * @param {Bar[]} bars
 * @param {string} label
 * @param {number} width
 * @param {number} [least] that the axis spans
 */
export function timeBars(bars, label, width, least = 0) {
  const longest = Math.max(least, ...bars.map(({ parts }) => d3.sum(parts, ({ time }) => Math.max(time, 0))));
  return captionedBars(bars, width, { label, domain: [0, longest], ticks: timeTicks(longest, width), tickFormat: seconds });
}
