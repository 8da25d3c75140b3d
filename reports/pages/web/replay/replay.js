// A recorded job: who costs what, in which steps, and a step beside its ideal.
import { chart, plot } from "collsim/common/chart.js";
import { categories } from "collsim/common/colours.js";
import { factor, seconds } from "collsim/common/format.js";
import { tiles } from "collsim/common/widgets.js";
import { findingCards } from "collsim/replay/findings.js";

/** @import { Findings } from "collsim/replay/findings.js" */
/** @typedef {{rank: number, replica: number, stage: number, suspect: boolean, slowdown: number}} Worker */
/** @typedef {[worker: number, kind: string, from: number, to: number]} Bar */
/** @typedef {{step: number, observed_s: number, ideal_s?: number}} Step */
/**
 * @typedef {object} Data
 * @property {Findings & {observed_step_s: number, replayed_step_s: number, ideal_step_s: number, slowdown: number, usual_step_s: number, steps?: Step[]}} replay
 * @property {Worker[]} [workers] Absent, as is what follows, without traces.
 * @property {number[]} cells The workers that stand for their places.
 * @property {number} step
 * @property {Bar[]} real
 * @property {Bar[]} ideal
 */

/**
 * Every so many of the values, for an axis with room for `most`.
 * @param {number[]} values
 * @param {number} most
 */
function thinned(values, most) {
  const distinct = [...new Set(values)].sort((a, b) => a - b);
  return distinct.filter((_, index) => index % Math.ceil(distinct.length / most) === 0);
}

/** @param {Worker[]} cells */
function heatMap(cells) {
  const suspects = cells.filter((cell) => cell.suspect);
  const most = suspects.reduce((high, cell) => Math.max(high, cell.slowdown), 1.1);
  const stages = new Set(cells.map((cell) => cell.stage)).size;
  const replicas = cells.map((cell) => cell.replica);
  const cleared = "#f3efe9";
  const shade = d3.scaleLinear([1, most], ["#fbd5bd", "#c2410c"]).clamp(true);
  return chart({
    title: "Slowdown by worker",
    note: "How many times as long the ideal job would take with only this worker as it was recorded. Only suspects are coloured, "
      + "since a healthy worker that waits for one looks slow too.",
    draw: (width) => ({
      legend: [{ label: "no suspect", colour: cleared },
        ...(suspects.length > 0 ? [1, (1 + most) / 2, most] : []).map((value) => ({ label: factor(value), colour: shade(value) }))],
      picture: plot({
        width,
        height: 80 + Math.min(32 * stages, 480),
        x: { label: "replica", type: "band", ticks: thinned(replicas, width / 40) },
        y: { label: "stage", type: "band", ticks: thinned(cells.map((cell) => cell.stage), 24) },
        marks: [
          Plot.cell(cells, {
            x: "replica", y: "stage", fill: (cell) => (cell.suspect ? shade(cell.slowdown) : cleared),
            title: (cell) => `rank ${cell.rank}: ${factor(cell.slowdown)}`,
          }),
          Plot.text(width / new Set(replicas).size > 110 && stages <= 24 ? suspects : [], {
            x: "replica", y: "stage", text: (cell) => `rank ${cell.rank}: ${factor(cell.slowdown)}`,
            fill: (cell) => (cell.slowdown > (1 + 2 * most) / 3 ? "white" : "black"),
          }),
        ],
      }),
    }),
  }).element;
}

/**
 * @param {Step[]} steps
 * @param {number} [usual] What a log's steps are set against.
 */
function costByStep(steps, usual) {
  const { legend, scale } = categories([usual ? "usual" : "ideal", "lost to stragglers"]);
  const parts = steps.flatMap(({ step, observed_s, ideal_s = usual ?? 0 }) => [
    { step, part: scale.domain[0], time: Math.min(ideal_s, observed_s) },
    { step, part: scale.domain[1], time: Math.max(observed_s - ideal_s, 0) },
  ]);
  return chart({
    title: "Cost by step",
    draw: (width) => ({
      legend,
      picture: plot({
        width,
        color: scale,
        x: { label: "step", type: "band", tickFormat: "d", ticks: thinned(steps.map((one) => one.step), width / 60) },
        y: { label: null, grid: true, tickFormat: seconds.tick },
        marks: [Plot.barY(parts, { x: "step", y: "time", fill: "part", title: (one) => `${one.part}: ${seconds(one.time)}` })],
      }),
    }),
  }).element;
}

/** @param {Data} data */
function timelines({ workers = [], step, real, ideal }) {
  const bars = Object.entries({ recorded: real, ideal }).flatMap(([job, some]) =>
    some.map(([worker, kind, from, to]) => ({ job, kind, from, to, ...workers[worker] })));
  const { legend, scale } = categories(bars.map((bar) => bar.kind));
  /** @param {Worker} worker */
  const name = (worker) => `rank ${worker.rank}, stage ${worker.stage}`;
  const rows = [...new Set(bars.toSorted((a, b) => a.replica - b.replica || a.stage - b.stage).map(name))];
  return chart({
    title: `Step ${step}, as recorded and without stragglers`,
    note: `A typical step, on ${rows.length} of ${workers.length} workers. What is blank is waiting and communication.`,
    draw: (width) => ({
      legend,
      picture: plot({
        width,
        height: 100 + 34 * rows.length,
        marginLeft: 120,
        marginRight: 70,
        color: scale,
        x: { label: null, grid: true, tickFormat: seconds.tick },
        y: { label: null, domain: rows },
        fy: { label: null, domain: ["recorded", "ideal"] },
        marks: [Plot.barX(bars, { x1: "from", x2: "to", y: name, fy: "job", fill: "kind" })],
      }),
    }),
  }).element;
}

/**
 * @param {HTMLElement} main
 * @param {Data} data
 */
export function draw(main, data) {
  const { workers, replay, replay: { steps = [] } } = data;
  if (!workers) {
    main.append(...findingCards(replay), ...steps.length > 0 ? [costByStep(steps, replay.usual_step_s)] : []);
    return;
  }
  main.append(
    tiles([
      ["Observed step", seconds(replay.observed_step_s)],
      ["Replayed", seconds(replay.replayed_step_s)],
      ["Without stragglers", seconds(replay.ideal_step_s)],
      ["Slowdown", factor(replay.slowdown)],
    ]),
    ...findingCards(replay), heatMap(data.cells.map((worker) => workers[worker])), costByStep(steps), timelines(data));
}
