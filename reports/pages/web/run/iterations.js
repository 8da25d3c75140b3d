// The time of each iteration, in which one that a passing fault struck stands out.
import { chart, plot } from "collsim/common/chart.js";
import { count, seconds } from "collsim/common/format.js";

/** @typedef {{first: number, last: number, time_s: number}} Stretch of iterations, with the time of its worst */

/** @param {Stretch[]} stretches */
export function iterationsChart(stretches) {
  /** @param {Stretch} stretch */
  const title = ({ first, last, time_s }) => `${first === last ? count(first) : `${count(first)} to ${count(last)}`}: ${seconds(time_s)}`;
  return chart({
    title: "Iterations",
    note: stretches.some(({ first, last }) => first < last) ? "A bar is the worst of several iterations." : "",
    draw: (width) => ({
      picture: plot({
        width, height: 220,
        x: { label: "Iteration", ticks: Math.min(stretches.length, width / 80), tickFormat: (number) => (Number.isInteger(number) ? count(number) : "") },
        y: { label: "Time", grid: true, ticks: 4, tickFormat: seconds.tick },
        marks: [Plot.rectY(stretches, { x1: ({ first }) => first - 0.45, x2: ({ last }) => last + 0.45, y: "time_s", fill: "var(--accent)", title })],
      }),
    }),
  }).element;
}
