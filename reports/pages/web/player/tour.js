// The page of `visualize`: choose a collective, and watch one algorithm or a race of two.
import { html } from "collsim/common/dom.js";
import { picker, replacePickers } from "collsim/common/widgets.js";
import { player } from "collsim/player/player.js";
import { raceVerdict } from "collsim/player/race.js";
import { algorithmName, durationOf } from "collsim/player/stage.js";

/** @import { Racer } from "collsim/player/race.js" */
/** @typedef {{gpus: number, healthy: Racer[][], straggling: Racer[][]}} Stop by latency, then by algorithm */
/** @typedef {{setting: string, latencies_us: number[], subjects: {name: keyof typeof subjects, stops: Stop[]}[]}} Data */

const subjects = {
  all_reduce: ["All-reduce", "Every GPU ends with the sum of all the buffers."],
  reduce_scatter: ["Reduce-scatter", "Each GPU ends with its own block of the sum."],
  all_gather: ["All-gather", "Every GPU ends with the blocks of all."],
  broadcast: ["Broadcast", "Every GPU ends with the buffer of GPU 0."],
  reduce: ["Reduce", "GPU 0 ends with the sum of all the buffers."],
  all_to_all: ["All-to-all", "Each GPU has a block for every GPU, and ends with a block from each."],
  gather: ["Gather", "GPU 0 ends with the blocks of all."],
  scatter: ["Scatter", "Each GPU ends with its own block of the buffer of GPU 0."],
  send_recv: ["Send and receive", "Each GPU ends with the buffer of the one before."],
  tensor: ["Reduce-scatter of a tensor", "A [1, 1, 2, 8] tensor is split along its last dimension: each GPU ends with its own columns of the sum."],
};

/**
 * @param {HTMLElement} main
 * @param {Data} data
 */
export function draw(main, data) {
  const { element, load, onKey } = player();
  const choices = html("div", { class: "choices" });
  const aim = html("p", { class: "aim" });
  // A choice outlives a subject that lacks it, and is kept in the address.
  const usual = { operation: "all_reduce", gpus: "4", algorithm: "ring", competitor: "", straggler: "", latency: "" };
  const addressed = () => ({ ...usual, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) });
  const wish = addressed();

  /** @param {Partial<typeof wish>} change */
  const choose = (change) => {
    history.replaceState(null, "", `#${new URLSearchParams(Object.assign(wish, change))}`);
    const subject = data.subjects.find(({ name }) => name === wish.operation) ?? data.subjects[0];
    const { name, stops } = subject;
    const stop = stops.find(({ gpus }) => gpus >= Number(wish.gpus)) ?? stops[0];
    const latency = Math.max(0, data.latencies_us.indexOf(Number(wish.latency)));
    const healthy = stop.healthy[latency];
    const all = (wish.straggler ? stop.straggling[latency] : healthy).map((playback, index) =>
      ({ ...playback, oneLinkEach: true, healthy_s: wish.straggler ? durationOf(healthy[index]) : undefined }));
    const chosen = all.find(({ algorithm }) => algorithm === wish.algorithm) ?? all[0];
    const competitors = all.filter((playback) => playback !== chosen);
    const competitor = competitors.findIndex(({ algorithm }) => algorithm === wish.competitor);
    const racers = competitor < 0 ? [chosen] : [chosen, competitors[competitor]];

    replacePickers(choices, [
      picker("Operation", data.subjects.map((each) => subjects[each.name][0]), (index) => choose({ operation: data.subjects[index].name }), data.subjects.indexOf(subject)),
      picker("Algorithm", all.map(algorithmName), (index) => choose({ algorithm: all[index].algorithm }), all.indexOf(chosen)),
      picker("GPUs", stops.map(({ gpus }) => `${gpus}`), (index) => choose({ gpus: `${stops[index].gpus}` }), stops.indexOf(stop)),
      picker("Race against", ["None", ...competitors.map(algorithmName)], (index) => choose({ competitor: competitors[index - 1]?.algorithm ?? "" }), competitor + 1),
      picker("Latency", data.latencies_us.map((time) => `${time} µs`), (index) => choose({ latency: `${data.latencies_us[index]}` }), latency),
      picker("Straggler", ["None", "GPU 1 is late"], (index) => choose({ straggler: index === 1 ? "yes" : "" }), Number(wish.straggler !== ""))]);
    aim.replaceChildren(subjects[name][1], " ", html("span", { class: "verdict" }, raceVerdict(racers)));
    load(racers, racers.length > 1 || wish.straggler !== "");
  };

  main.append(html("section", { class: "card" }, choices, aim, element), html("p", { class: "note" }, data.setting));
  document.addEventListener("keydown", onKey);
  addEventListener("hashchange", () => {
    choices.replaceChildren(); // so that the lists are made anew, with the address's choices
    choose(addressed());
  });
  choose({});
}
