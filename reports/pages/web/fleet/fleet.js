// The page of a fleet: how full the cluster was, where its time went, and who waited.
import { chart, plot } from "collsim/common/chart.js";
import { count, magnitude, percent, rounded, seconds } from "collsim/common/format.js";
import { table } from "collsim/common/table.js";
import { card, tiles } from "collsim/common/widgets.js";
import { captionedBars, timeBars, timeTicks } from "collsim/run/bars.js";

/** @typedef {{jobs: number, mean_wait_s: number, p90_wait_s: number, max_wait_s: number, makespan_s: number, gpu_hours: number, utilization: number, goodput: number, interruptions: number}} Service */
/** @typedef {Service & {by_name: Record<string, Service>, by_size: (Service & {most_gpus: number})[]}} Fleet */
/** @typedef {{gpus: number, fleet: Fleet, moments: {occupancy: number, queued: number}[], losses: {name: string, meaning: string, share: number}[]}} Data */

/**
 * @param {string} title
 * @param {number[]} values means over equal parts of the `makespan`
 * @param {number} makespan
 * @param {Plot.ScaleOptions} y
 */
function overTime(title, values, makespan, y) {
  /** @param {number} edge */
  const time = (edge) => (edge * makespan) / values.length;
  return chart({
    title,
    note: `Each is a mean over ${seconds(time(1))}.`,
    draw: (width) => ({
      picture: plot({
        width,
        height: 220,
        x: { label: "Time", ticks: timeTicks(makespan, width), tickFormat: seconds },
        y: { grid: true, zero: true, ticks: 4, ...y },
        marks: [Plot.areaY([...values, values.at(-1)], { x: (_, edge) => time(edge), y: (value) => value, curve: "step-after", fill: "var(--accent)" })],
      }),
    }),
  }).element;
}

/** @param {Data} data */
function hoursChart({ gpus, fleet, losses }) {
  const all = (gpus * fleet.makespan_s) / 3600;
  const uses = [{ name: "work", meaning: "that is kept", share: fleet.goodput }, ...losses.filter(({ share }) => share > 1e-9)];
  /** @type {Record<string, string>} */
  const colours = { work: "var(--accent)", idle: "var(--muted)" };
  const bars = uses.map(({ name, meaning, share }) => ({
    name: `${name} (${meaning})`,
    remark: percent(share),
    parts: [{ time: share * all, colour: colours[name] ?? "var(--alarm)" }],
  }));
  return chart({
    title: "Where the GPU-hours went",
    note: `Of ${count(Math.round(all))} in all.`,
    draw: (width) => ({ picture: captionedBars(bars, width, { label: "GPU-hours", ticks: width / 130, tickFormat: magnitude }) }),
  }).element;
}

/** @param {Fleet} fleet */
function waitsChart({ by_size }) {
  const bars = by_size.map(({ most_gpus, jobs, mean_wait_s, p90_wait_s }) => ({
    name: `Up to ${count(most_gpus)} GPUs, ${count(jobs)} of them`,
    remark: `${seconds(mean_wait_s)}, p90 ${seconds(p90_wait_s)}`,
    parts: [{ time: mean_wait_s, colour: "var(--accent)" }],
  }));
  return chart({ title: "Waits by job size", draw: (width) => ({ picture: timeBars(bars, "Mean wait", width, 1) }) }).element;
}

/** @param {Fleet} fleet */
function namesCard({ by_name }) {
  /** @type {[string, keyof Service, (value: number) => string][]} */
  const figures = [["Jobs", "jobs", count], ["Mean wait", "mean_wait_s", seconds], ["p90 wait", "p90_wait_s", seconds], ["Longest wait", "max_wait_s", seconds],
    ["GPU-hours", "gpu_hours", rounded], ["Utilization", "utilization", percent], ["Goodput", "goodput", percent], ["Interruptions", "interruptions", count]];
  const columns = figures.map(([title, key, format]) => ({ title, format, value: (/** @type {string} */ name) => by_name[name][key] }));
  return card("By name", "Shares are of all the cluster's GPU time.", table([{ title: "Name", value: (name) => name }, ...columns], Object.keys(by_name)));
}

/**
 * @param {HTMLElement} main
 * @param {Data} data
 */
export function draw(main, data) {
  const { fleet, moments } = data;
  main.append(
    tiles([["Mean wait", seconds(fleet.mean_wait_s)], ["p90 wait", seconds(fleet.p90_wait_s)], ["Utilization", percent(fleet.utilization)],
      ["Goodput", percent(fleet.goodput)], ["Makespan", seconds(fleet.makespan_s)]]),
    overTime("Occupancy", moments.map(({ occupancy }) => occupancy), fleet.makespan_s, { label: "GPUs held", domain: [0, 1], tickFormat: percent }),
    overTime("The queue", moments.map(({ queued }) => queued), fleet.makespan_s, { label: "Jobs waiting", nice: true }),
    hoursChart(data),
    waitsChart(fleet),
    namesCard(fleet));
}
