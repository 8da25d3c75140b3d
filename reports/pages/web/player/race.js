// Which of two algorithms wins, and why.
import { rounded, seconds } from "collsim/common/format.js";
import { algorithmName, durationOf } from "collsim/player/stage.js";

/** @import { Playback } from "collsim/player/recording.js" */
/** @typedef {Playback & {spent: Record<keyof typeof reasons, number>}} Racer `spent` is along its critical path */

const reasons = {
  latency: "fewer of its messages follow one another, so latency costs it",
  wire: "it sends fewer numbers one after another, which takes",
  sharing: "its messages share links less, which costs it",
  late: "it does more before the straggler joins, and waits",
};

/** @param {Racer[]} racers */
export function raceVerdict(racers) {
  if (racers.length < 2) return "";
  const [first, second] = d3.sort(racers, durationOf);
  const ratio = rounded(durationOf(second) / durationOf(first));
  if (ratio === "1") return "Here the two tie.";
  /** @param {keyof typeof reasons} each */
  const lead = (each) => second.spent[each] - first.spent[each];
  // Numbers take as long on a link whether they go one after another or share it.
  const ofSending = lead("sharing") > lead("wire") ? "sharing" : "wire";
  const ofWaiting = lead("late") > lead("latency") ? "late" : "latency";
  const part = lead("wire") + lead("sharing") > lead(ofWaiting) ? ofSending : ofWaiting;
  return `Here ${algorithmName(first)} is ${ratio} times as fast as ${algorithmName(second)}: `
    + `${reasons[part]} ${seconds(first.spent[part])} against ${seconds(second.spent[part])}.`;
}
