// Where the days of a campaign go.
import { chart } from "collsim/common/chart.js";
import { dollars, percent, seconds } from "collsim/common/format.js";
import { tiles } from "collsim/common/widgets.js";
import { timeBars } from "collsim/run/bars.js";

const uses = {
  work_s: "work",
  "lost.checkpoints_s": "writing checkpoints",
  "lost.rework_s": "doing work again",
  "lost.restarts_s": "restarting",
  "lost.repairs_s": "waiting for repairs",
  "lost.damage_s": "slowed by damage and faults",
};

/**
 * @param {Record<string, number>} campaign
 * @param {number[] | null} range of its time, by the model's error
 */
export function campaignTiles({ time_s, p90_s, goodput, cost_usd }, range) {
  /** @type {[string, string][]} */
  const figures = [["Time to train", seconds(time_s)], ["p90, by failures alone", seconds(p90_s)], ["Goodput", percent(goodput)]];
  if (range) figures.splice(1, 0, ["With the model's error", range.map(seconds).join(" to ")]);
  if (cost_usd) figures.push(["Cost of the run", dollars(cost_usd)]);
  return tiles(figures);
}

/** @param {(key: string) => number} figure by its key below `campaign` */
export function daysChart(figure) {
  const bars = Object.entries(uses).filter(([key]) => figure(key) > 0).map(([key, name]) => ({
    name,
    remark: `${seconds(figure(key))}, ${percent(figure(key) / figure("time_s"))}`,
    parts: [{ time: figure(key), colour: key === "work_s" ? "var(--accent)" : "var(--alarm)" }],
  }));
  return chart({
    title: "Where the days go",
    note: `On average, with ${Math.round(figure("interruptions"))} interruptions.`,
    draw: (width) => ({ picture: timeBars(bars, "Time", width) }),
  }).element;
}
