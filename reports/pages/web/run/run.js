// The page of `run`.
import { bytes, count, factor, formatOf, percent, seconds } from "collsim/common/format.js";
import { card, tiles } from "collsim/common/widgets.js";
import { playerCard } from "collsim/player/player_card.js";
import { campaignTiles, daysChart } from "collsim/run/campaign.js";
import { blameCard, pathCard } from "collsim/run/causes.js";
import { iterationsChart } from "collsim/run/iterations.js";
import { jobCards } from "collsim/run/jobs.js";
import { linksCard, loadChart } from "collsim/run/load.js";
import { timelineChart } from "collsim/run/timeline.js";
import { trialsChart } from "collsim/run/trials.js";

/** @import { Playback } from "collsim/player/recording.js" */
/** @import { Explanation } from "collsim/run/causes.js" */
/** @import { Stretch } from "collsim/run/iterations.js" */
/** @import { Job } from "collsim/run/jobs.js" */
/** @import { UsedCluster } from "collsim/run/load.js" */
/** @import { Timeline } from "collsim/run/timeline.js" */
/** @import { Histogram, Trials } from "collsim/run/trials.js" */
/** @typedef {{status: "pass" | "fail" | "off", backend: string | null, elements: number, total_elements: number, relative_l2_error: number | string, failure?: string}} Check */
/**
 * As `--json` prints it.
 * @typedef {object} Run
 * @property {number} time_s
 * @property {Check} check
 * @property {number} [iterations]
 * @property {{p50_s: number, p99_s: number, max_s: number}} [iteration_times]
 * @property {{load: number} | null} busiest_link
 * @property {Record<string, number> & {lost: Record<string, number>}} [campaign]
 * @property {{slowdown: number}} [healthy]
 * @property {Trials} [trials]
 * @property {Job[]} [jobs]
 * @property {number} [tokens_per_s]
 * @property {number} [memory_per_gpu_bytes]
 * @property {{context_bytes: number}} [memory]
 * @property {boolean} [fits_in_memory]
 */
/** @typedef {[label: string, value: number | undefined, format: (value: number) => string]} Figure */
/** @typedef {{run: Run, tiles: {key: string, label: string}[], cluster: UsedCluster, timeline: Timeline, explanation: Explanation, histogram: Histogram, player: Playback | string,
 *   iterations: Stretch[], campaign_range_s: number[] | null}} Data */

/** @type {(run: Run, named: Data["tiles"]) => HTMLElement} */
function headlineFigures(run, named) {
  const [one, many] = run.tokens_per_s ? ["step", "steps"] : ["iteration", "iterations"];
  const alone = run.campaign ? `One ${one}` : "Time";
  /** @type {Figure[]} */
  const declared = named.map(({ key, label }) => [label[0].toUpperCase() + label.slice(1), Reflect.get(run, key), formatOf(key)]);
  /** @type {Figure[]} */
  const figures = [
    [`Median ${one}`, run.iteration_times?.p50_s, seconds],
    [`p99 ${one}`, run.iteration_times?.p99_s, seconds],
    [`Worst ${one}`, run.iteration_times?.max_s, seconds],
    [run.iteration_times ? `All ${run.iterations} ${many}` : alone, run.time_s, seconds],
    ["Against healthy", run.healthy?.slowdown, factor],
    ...declared,
    ["Memory a GPU", run.memory_per_gpu_bytes && run.memory_per_gpu_bytes + (run.memory?.context_bytes ?? 0), (size) => bytes(size) + (run.fits_in_memory ? "" : ": too much")],
    ["Busiest link", run.busiest_link?.load, percent],
  ];
  return tiles(figures.flatMap(([label, value, format]) => (typeof value === "number" ? [[label, format(value)]] : [])));
}

/** @param {Check} check */
function checkCard({ status, backend, elements, total_elements, relative_l2_error: error, failure }) {
  if (status === "off") return card("Data check", "No data was checked.");
  if (status === "fail") return card("Data check", `Failed: ${failure}`);
  const extent = elements < total_elements ? `a sample of ${count(elements)} of ${count(total_elements)}` : `all ${count(elements)}`;
  const size = Number.isFinite(Number(error)) ? Number(error).toPrecision(3) : "unbounded";
  const rounding = error === 0 ? "Rounding changed nothing." : `Rounding leaves a relative L2 error that is ${size}, against float64.`;
  return card("Data check", `Passed: ${extent} output elements hold the right inputs, once each. The sums ran on ${backend}. ${rounding}`);
}

/**
 * @param {HTMLElement} main
 * @param {Data} data
 */
export function draw(main, { run, tiles: named, cluster, timeline, explanation, histogram, player, iterations, campaign_range_s }) {
  const { campaign } = run;
  const lasts = run.time_s > 0;
  const parts = [
    campaign && campaignTiles(campaign, campaign_range_s),
    headlineFigures(run, named),
    iterations.length > 0 && iterationsChart(iterations),
    campaign && daysChart((key) => campaign[key] ?? campaign.lost[key.replace("lost.", "")]),
    ...(run.jobs && lasts ? jobCards(run.jobs, run.iterations ?? 1) : []),
    loadChart(cluster),
    lasts && timelineChart(timeline, run.time_s, explanation.why_no_path),
    lasts && blameCard(explanation, run.time_s),
    pathCard(explanation, run.time_s),
    run.trials && trialsChart(run.trials, histogram),
    typeof player === "string" ? card("Step by step", `There is no player here: ${player}.`) : playerCard(player),
    checkCard(run.check),
    cluster.links.length > 0 && linksCard(cluster.links),
  ];
  main.append(...parts.filter((part) => part instanceof HTMLElement));
}
