// The player: one playback, or several side by side, under one transport.
import { html } from "collsim/common/dom.js";
import { clockText } from "collsim/player/narration.js";
import { pacing } from "collsim/player/pacing.js";
import { recordingOf } from "collsim/player/recording.js";
import { stage } from "collsim/player/stage.js";
import { transport } from "collsim/player/transport.js";

/** @import { Playback } from "collsim/player/recording.js" */

const secondsAStep = 1.5;
const shortcuts = [["Space", "play"], ["← →", "step"], ["Shift ← →", "scrub"], ["Home End", "jump"], ["+ −", "speed"]];

/** @param {Playback} playback */
const keyToColours = ({ reduces, count, tensor }) =>
  `${tensor.length > 1 ? `Each buffer is a [${tensor.join(", ")}] tensor, drawn as ${count / tensor[tensor.length - 1]} × ${tensor.at(-1)}. ` : ""
  }${reduces ? "The bar under a number shows whose data is in it." : "A number has the colour of the GPU that it came from."
  } A bold outline marks a finished result.`;

export function player() {
  const controls = transport();
  const stages = html("div", { class: "stages" });
  const key = html("span");
  const element = html("div", { class: "player" }, controls.element, stages,
    html("div", { class: "player-foot note" }, key,
      html("span", { class: "shortcuts" }, ...shortcuts.map(([keys, does]) => html("span", {}, html("kbd", {}, keys), ` ${does}`)))));
  return {
    element,
    onKey: controls.onKey,
    /**
     * @param {Playback[]} playbacks
     * @param {boolean} timed whether to play in simulated time, or step by step
     */
    load(playbacks, timed) {
      const recordings = playbacks.map((playback) => recordingOf(playback, timed));
      const { stops, timeAt } = pacing(recordings);
      const end = Math.max(...recordings.map((recording) => recording.end));
      const shown = recordings.map((recording) => stage(recording, end));
      stages.replaceChildren(...shown.map((each) => each.element));
      for (const each of shown) each.redraw();
      key.textContent = keyToColours(playbacks[0]);
      const steps = Math.max(1, ...playbacks.map((playback) => playback.steps.length - 1));
      controls.load({
        stops,
        lasts: secondsAStep * (timed ? Math.max(steps, 5) : steps),
        reading: (position) => (timed ? [timeAt(position), end].map((time) => clockText(recordings[0], time)).join(" / ") : `${Math.ceil(position)} / ${end}`),
        show: (position) => shown.forEach((each) => each.show(timeAt(position))),
      });
    },
  };
}
