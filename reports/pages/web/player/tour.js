// The page of `visualize`: choose a collective, and watch one algorithm or a race of two.
import { html } from "collsim/common/dom.js";
import { rounded } from "collsim/common/format.js";
import { picker } from "collsim/common/widgets.js";
import { player } from "collsim/player/player.js";
import { algorithmName, durationOf } from "collsim/player/stage.js";

/** @import { Playback } from "collsim/player/recording.js" */
/** @typedef {{gpus: number, healthy: Playback[], straggling: Playback[]}} Stop */
/** @typedef {{setting: string, subjects: {name: keyof typeof subjects, stops: Stop[]}[]}} Data */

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

/** @param {Playback[]} racers */
function verdict(racers) {
  if (racers.length < 2) return "";
  const [first, second] = racers.toSorted((a, b) => durationOf(a) - durationOf(b));
  const ratio = rounded(durationOf(second) / durationOf(first));
  return ratio === "1" ? "Here the two tie." : `Here ${algorithmName(first)} is ${ratio} times as fast as ${algorithmName(second)}.`;
}

/**
 * @param {HTMLElement} main
 * @param {Data} data
 */
export function draw(main, data) {
  const { element, load, onKey } = player();
  const choices = html("div", { class: "choices" });
  const aim = html("p", { class: "aim" });
  // A choice outlives a subject that lacks it.
  const wish = { subject: 0, gpus: 4, algorithm: "ring", competitor: "", straggler: false };

  /** @param {Partial<typeof wish>} change */
  const choose = (change) => {
    Object.assign(wish, change);
    const { name, stops } = data.subjects[wish.subject];
    const stop = stops.find(({ gpus }) => gpus >= wish.gpus) ?? stops[0];
    const all = wish.straggler ? stop.straggling : stop.healthy;
    const chosen = all.find(({ algorithm }) => algorithm === wish.algorithm) ?? all[0];
    const competitors = all.filter((playback) => playback !== chosen);
    const competitor = competitors.findIndex(({ algorithm }) => algorithm === wish.competitor);
    const racers = competitor < 0 ? [chosen] : [chosen, competitors[competitor]];

    const focused = [...choices.querySelectorAll("select")].findIndex((select) => select === document.activeElement);
    choices.replaceChildren(
      picker("Operation", data.subjects.map((each) => subjects[each.name][0]), (subject) => choose({ subject }), wish.subject),
      picker("Algorithm", all.map(algorithmName), (index) => choose({ algorithm: all[index].algorithm }), all.indexOf(chosen)),
      picker("GPUs", stops.map(({ gpus }) => `${gpus}`), (index) => choose({ gpus: stops[index].gpus }), stops.indexOf(stop)),
      picker("Race against", ["None", ...competitors.map(algorithmName)], (index) => choose({ competitor: competitors[index - 1]?.algorithm ?? "" }), competitor + 1),
      picker("Straggler", ["None", "GPU 1 is late"], (index) => choose({ straggler: index === 1 }), Number(wish.straggler)));
    choices.querySelectorAll("select")[focused]?.focus();
    aim.replaceChildren(subjects[name][1], " ", html("span", { class: "verdict" }, verdict(racers)));
    load(racers, racers.length > 1 || wish.straggler);
  };

  main.append(html("section", { class: "card" }, choices, aim, element), html("p", { class: "note" }, data.setting));
  document.addEventListener("keydown", onKey);
  choose({});
}
