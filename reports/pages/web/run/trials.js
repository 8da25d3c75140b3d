// The distribution of the trials' times.
import { chart, plot } from "collsim/common/chart.js";
import { count, seconds } from "collsim/common/format.js";

/** @typedef {{count: number, mean_s: number, p50_s: number, p90_s: number, p99_s: number, max_s: number, median: number, worst: number}} Trials */
/** @typedef {{from_s: number, to_s: number, counts: number[]}} Histogram */

/**
 * @param {Trials} trials
 * @param {Histogram} histogram
 */
export function trialsChart(trials, { from_s, to_s, counts }) {
  const bin = (to_s - from_s) / counts.length || from_s / 100 || 1e-9;
  const bins = counts.map((number, index) => ({ number, from: from_s + index * bin, to: from_s + (index + 1) * bin }));
  const domain = counts.length > 1 ? [from_s, to_s] : [Math.max(0, from_s - 20 * bin), from_s + 20 * bin];
  // Three digits would not tell the ticks of a narrow distribution apart.
  const narrow = domain[1] - domain[0] < domain[0] / 10;
  const origin = narrow ? from_s : 0;
  const marks = [{ label: "median", colour: "var(--ink)", time: trials.p50_s }, { label: "p99", colour: "var(--alarm)", time: trials.p99_s }];
  return chart({
    title: "Trials",
    note: `Of ${count(trials.count)} trials, the mean is ${seconds(trials.mean_s)}, p90 ${seconds(trials.p90_s)} and the worst ${seconds(trials.max_s)}, `
      + `in trial ${trials.worst}. The rest of this page shows the median one, trial ${trials.median}.`,
    draw: (width) => ({
      legend: marks.map(({ label, colour, time }) => ({ label: `${label}: ${seconds(time)}`, colour, glyph: "┃" })),
      picture: plot({
        width, height: 240, marginLeft: 52,
        x: { label: narrow ? `Time beyond the fastest trial's ${seconds(from_s)}` : "Time", domain: domain.map((time) => time - origin), ticks: width / 140, tickFormat: seconds },
        y: { label: "Trials", grid: true, ticks: 4, tickFormat: (number) => (Number.isInteger(number) ? count(number) : "") },
        marks: [
          Plot.rectY(bins, { x1: ({ from }) => from - origin, x2: ({ to }) => to - origin, y: "number", fill: "var(--accent)", insetRight: 1 }),
          Plot.ruleX(marks, { x: ({ time }) => time - origin, stroke: "colour", strokeWidth: 2 }),
        ],
      }),
    }),
  }).element;
}
