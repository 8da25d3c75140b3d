// Where the days of a campaign go.
import { chart } from "collsim/common/chart.js";
import { percent, seconds } from "collsim/common/format.js";
import { timeBars } from "collsim/run/bars.js";

const uses = {
  work_s: "work",
  "lost.checkpoints_s": "writing checkpoints",
  "lost.rework_s": "doing work again",
  "lost.restarts_s": "restarting",
  "lost.repairs_s": "waiting for repairs",
  "lost.damage_s": "slowed by damage and faults",
};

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
