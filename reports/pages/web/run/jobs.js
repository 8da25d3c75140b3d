// Where the time of steps, jobs and training goes.
import { chart } from "collsim/common/chart.js";
import { factor, percent, seconds } from "collsim/common/format.js";
import { table } from "collsim/common/table.js";
import { card, picker } from "collsim/common/widgets.js";
import { timeBars } from "collsim/run/bars.js";
import { doings } from "collsim/run/timeline.js";

/**
 * @typedef {object} Job
 * @property {string | null} name
 * @property {number} ranks
 * @property {number} time_s
 * @property {number | null} alone_s
 * @property {number | null} slowdown
 * @property {number} idle_s
 * @property {{name: string, computing_s: number, exposed_s: number, waiting_s: number}[]} steps
 */

const mostBars = 12;

/** @param {number[]} times */
const sum = (times) => times.reduce((total, time) => total + time, 0);

/**
 * The longest first, and the shortest as one.
 * @param {Job} job
 * @param {number} iterations
 */
function barsOf({ steps, idle_s, time_s }, iterations) {
  const rows = steps.map((step) => ({ name: step.name, times: [step.computing_s, step.exposed_s, step.waiting_s] }))
    .concat({ name: "idle", times: [0, 0, idle_s] })
    .filter(({ times }) => sum(times) > 1e-6 * time_s)
    .sort((a, b) => sum(b.times) - sum(a.times));
  const rest = rows.splice(mostBars);
  if (rest.length > 0) rows.push({ name: "the rest", times: doings.map((_, doing) => sum(rest.map(({ times }) => times[doing]))) });
  return rows.map(({ name, times }) => ({
    name,
    remark: `${seconds(sum(times) / iterations)}, ${percent(sum(times) / time_s)}`,
    parts: times.map((time, doing) => ({ time: time / iterations, colour: doings[doing].colour })),
  }));
}

/**
 * @param {Job[]} jobs
 * @param {number} iterations
 */
export function jobCards(jobs, iterations) {
  let [shown] = jobs;
  const { element, redraw } = chart({
    title: "Where the time goes",
    note: "The mean over a job's GPUs. Communication counts only where no compute hides it.",
    controls: [picker("Job", jobs.map(({ name }) => name ?? ""), (index) => {
      shown = jobs[index];
      redraw();
    })],
    draw: (width) => ({ picture: timeBars(barsOf(shown, iterations), jobs.length > 1 ? "Time" : "Time in an iteration", width), legend: doings }),
  });
  return [element, jobs.length > 1 && card("Jobs", "Alone, a job has the fabric to itself.", table([
    { title: "Job", value: (job) => job.name },
    { title: "GPUs", value: (job) => job.ranks },
    { title: "Time", value: (job) => job.time_s, format: seconds },
    { title: "Alone", value: (job) => job.alone_s, format: seconds },
    { title: "Slowdown", value: (job) => job.slowdown, format: factor },
  ], jobs))];
}
