// The player as a card in a run's report.
import { card, picker } from "collsim/common/widgets.js";
import { player } from "collsim/player/player.js";

/** @import { Playback } from "collsim/player/recording.js" */

/**
 * @param {Playback} data
 * @returns {HTMLElement}
 */
export function playerCard(data) {
  const { element, load, onKey } = player();
  const whole = card("Step by step", "The first iteration, with its real numbers. Click here to use the keys.", element);
  const clock = picker("Clock", ["Steps", "Simulated time"], (index) => load([data], index === 1));
  clock.classList.add("note");
  whole.firstElementChild?.append(clock);
  whole.tabIndex = 0;
  whole.addEventListener("keydown", onKey);
  load([data], false);
  return whole;
}
