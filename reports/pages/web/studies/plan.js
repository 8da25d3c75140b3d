// The page of `plan`: cost against time, the chosen design's days and bill, and every design.
import { billCard } from "collsim/common/bill.js";
import { chart, plot } from "collsim/common/chart.js";
import { categories } from "collsim/common/colours.js";
import { dollars, percent, seconds } from "collsim/common/format.js";
import { tiles } from "collsim/common/widgets.js";
import { daysChart } from "collsim/run/campaign.js";
import { goodputChart } from "collsim/studies/goodput.js";
import { fixedNote, mainMetricsOf, pointsCard, pointsOf, priceNote } from "collsim/studies/points.js";

/** @import { Bill } from "collsim/common/bill.js" */
/** @import { Grid, Point } from "collsim/studies/points.js" */
/** @typedef {Grid & {goal: string, aim: string, run_costs: (number | null)[], limits: Record<string, number | undefined>, best: number | null, confidence: number | null, bill: Bill | null}} Data */

const standings = ["meets the plan", "breaks a limit"];

/**
 * The time by which the plan compares designs, and its limit.
 * @param {Point[]} points
 * @param {Data["limits"]} limits
 * @returns {{label: string, of: (point: Point) => number | null, limit?: number}}
 */
function timeAxis(points, limits) {
  /** @param {string} key */
  const has = (key) => points.some(({ figures }) => figures[key]);
  if (limits.p90_wait_below) return { label: "p90 wait", of: ({ figures }) => figures["fleet.p90_wait_s"], limit: limits.p90_wait_below };
  if (has("fleet.jobs")) return { label: "Mean wait", of: ({ figures }) => figures["fleet.mean_wait_s"], limit: limits.wait_below };
  if (has("campaign.time_s")) return { label: "Time to train", of: ({ figures }) => figures["campaign.time_s"], limit: limits.finish_within };
  if (has("time_to_train_s")) return { label: "Time to train", of: ({ figures }) => figures.time_to_train_s, limit: limits.finish_within };
  if (has("tokens_per_s")) {
    return {
      label: "Time for a billion tokens",
      of: ({ figures }) => figures.tokens_per_s && 1e9 / figures.tokens_per_s,
      limit: limits.tokens_per_s_above && 1e9 / limits.tokens_per_s_above,
    };
  }
  return limits.p99_below
    ? { label: "p99 time", of: ({ figures }) => figures.p99_s ?? figures.time_s, limit: limits.p99_below }
    : { label: "Time", of: ({ figures }) => figures.time_s, limit: limits.time_below };
}

/**
 * @param {Point[]} all
 * @param {Data} data
 * @param {number} width
 */
function costAgainstTime(all, { aim, run_costs, limits, best }, width) {
  const time = timeAxis(all, limits);
  const byRun = aim === "run_cost" && run_costs.some(Boolean);
  const costs = new Map(all.map((point, index) => [point, byRun ? run_costs[index] : point.figures.cost_usd]));
  const costLimit = byRun ? limits.run_cost_below : limits.cost_below;
  const points = all.filter((point) => point.usable && time.of(point) !== null);
  const failing = points.filter(({ figures }) => figures["campaign.p90_s"]);
  // Ticks fall on round numbers of the unit that their labels have.
  const longest = points.reduce((most, point) => Math.max(most, time.of(point) ?? 0), 0);
  const unit = [86400, 3600].find((length) => longest > 2 * length) ?? 1;
  const at = { x: (/** @type {Point} */ point) => costs.get(point), y: (/** @type {Point} */ point) => (time.of(point) ?? NaN) / unit };
  /** @param {Point} point */
  const standing = (point) => standings[point.meets ? 0 : 1];
  /** @param {Point} point */
  const title = (point) => [point.settings, `${dollars(at.x(point) ?? 0)}, ${seconds(at.y(point) * unit)}`, point.reason].filter(Boolean).join("\n");

  const { legend, scale } = categories(standings);
  const chosen = best === null ? [] : [all[best]];
  const dashed = { stroke: "var(--alarm)", strokeDasharray: "5 4" };
  /** @type {typeof seconds.tick} */
  const timeTick = (value, index, ticks = []) => seconds.tick(value * unit, index, ticks.map((each) => each * unit));
  const picture = plot({
    width,
    height: 400,
    x: { label: byRun ? "Cost of the run" : "Cost", tickFormat: dollars.tick, ticks: width / 110, nice: true, inset: 16 },
    y: { label: time.label, tickFormat: timeTick, ticks: 6, grid: true, nice: true, inset: 16 },
    color: scale,
    symbol: { domain: standings, range: ["circle", "diamond"] },
    marks: [
      Plot.ruleY(time.limit ? [time.limit / unit] : [], dashed),
      Plot.ruleX(costLimit ? [costLimit] : [], dashed),
      Plot.ruleX(failing, { x: at.x, y1: at.y, y2: ({ figures }) => figures["campaign.p90_s"] / unit, markerEnd: "tick" }),
      Plot.line(points.filter((point) => point.onFront), { ...at, sort: at.x, curve: "step-after", stroke: "var(--muted)" }),
      Plot.dot(points, { ...at, fill: standing, symbol: standing, r: 5, title, tip: true }),
      Plot.dot(chosen, { ...at, r: 11, strokeWidth: 2 }),
      Plot.text(chosen, { ...at, text: () => "chosen", dy: 23, fontWeight: 600 }),
    ],
  });
  legend[0].glyph = "●";
  legend[1].glyph = "♦";
  legend.push({ label: "Pareto front", glyph: "━", colour: "var(--muted)" });
  if (failing.length > 0) legend.push({ label: "up to the p90", glyph: "┬", colour: "var(--ink)" });
  if (time.limit || costLimit) legend.push({ label: "limit", glyph: "╍", colour: "var(--alarm)" });
  return { picture, legend };
}

/**
 * @param {HTMLElement} main
 * @param {Data} data
 */
export function draw(main, data) {
  const points = pointsOf(data);
  const best = data.best === null ? undefined : points[data.best];
  if (best) {
    const headline = mainMetricsOf([best]).filter(({ key }) => !/^(model_flops|memory|network|min_s|p99_s)/.test(key));
    /** @type {[string, string][]} */
    const figures = headline.map(({ key, title, format }) => [title, format(best.figures[key] ?? 0)]);
    if (data.confidence !== null) figures.push(["Confidence in its lead", percent(data.confidence)]);
    main.append(tiles(figures));
  }
  main.append(chart({
    title: "Cost against time",
    note: `The goal: ${data.goal.replace(/^The/, "the")}. No design is both cheaper and faster than one on the Pareto front.${fixedNote(data)}${priceNote(points)}`,
    draw: (width) => costAgainstTime(points, data, width),
  }).element);
  if (best?.figures["campaign.time_s"]) main.append(daysChart((key) => best.figures[`campaign.${key}`] ?? 0));
  if (points.some(({ figures }) => figures["campaign.goodput"])) main.append(goodputChart(data.axes, points));
  if (data.bill) main.append(billCard(`The chosen design's bill${best?.figures["campaign.time_s"] ? ", with any spares" : ""}`, data.bill));
  main.append(pointsCard("Every design", data, points, best));
}
