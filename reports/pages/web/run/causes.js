// Why the run took as long as it did: what `--explain` prints.
import { chart } from "collsim/common/chart.js";
import { percent, seconds } from "collsim/common/format.js";
import { timeBars } from "collsim/run/bars.js";

/**
 * @typedef {object} Explanation
 * @property {string} why_no_path
 * @property {boolean} summarised
 * @property {{name: string, cost_s: number, alone_s: number, unresolved: boolean}[]} blame
 * @property {{name: string, time_s: number}[]} spent along the critical path
 */

/**
 * @param {Explanation} explanation
 * @param {number} time
 */
export function blameCard({ blame }, time) {
  const bars = blame.map(({ name, cost_s, alone_s, unresolved }) => ({
    name,
    remark: [seconds(cost_s), alone_s && `masked, ${seconds(alone_s)} on its own`, unresolved && "unresolved"].filter(Boolean).join(", "),
    parts: [{ time: cost_s, colour: unresolved ? "var(--muted)" : "var(--alarm)" }, { time: alone_s - Math.max(cost_s, 0), colour: "var(--line)" }],
  }));
  return bars.length > 0 && chart({
    title: "Blame",
    note: "What fixing each alone would save, beside the whole run. A pale bar is what other faults hide.",
    draw: (width) => ({ picture: timeBars(bars, "Time saved by fixing", width, time) }),
  }).element;
}

/**
 * @param {Explanation} explanation
 * @param {number} time
 */
export function pathCard({ spent, summarised }, time) {
  const bars = spent.filter(({ time_s }) => time_s > 0).sort((a, b) => b.time_s - a.time_s).map(({ name, time_s }) => ({
    name, remark: `${seconds(time_s)}, ${percent(time_s / time)}`, parts: [{ time: time_s, colour: "var(--accent)" }],
  }));
  return bars.length > 0 && chart({
    title: "Critical path",
    note: "The chain of events, each held up by the one before, that ends with the run."
      + (summarised ? " The parts of each collective are estimated." : ""),
    draw: (width) => ({ picture: timeBars(bars, "Time", width) }),
  }).element;
}
