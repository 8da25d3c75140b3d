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
  const whole = card("Step by step", "The first iteration, with its real numbers. Click here to use all the keys.", element);
  const clock = picker("Clock", ["Steps", "Simulated time"], (index) => load([data], index === 1));
  clock.classList.add("note");
  whole.firstElementChild?.append(clock);
  whole.tabIndex = 0;
  document.addEventListener("keydown", (event) => {
    const { top, bottom } = whole.getBoundingClientRect();
    const isInView = top < innerHeight / 2 && bottom > innerHeight / 2;
    if (whole.contains(document.activeElement) || (isInView && event.key === " " && event.target === document.body)) onKey(event);
  });
  load([data], false);
  return whole;
}
