// One algorithm: its name, how far it has come, its picture and what it is doing.
import { afterResize, html } from "collsim/common/dom.js";
import { seconds } from "collsim/common/format.js";
import { savingButtons } from "collsim/common/saving.js";
import { button } from "collsim/common/widgets.js";
import { latecomers, underWay } from "collsim/player/recording.js";
import { scene } from "collsim/player/scene.js";

/** @import { Playback, Recording } from "collsim/player/recording.js" */

/** @param {Playback} playback */
export const algorithmName = ({ algorithm }) =>
  algorithm.replaceAll("_", " ").replace(/sharp|nvls|^./, (letters) => letters.toUpperCase());

/** @param {Playback} playback */
export const durationOf = ({ ticks, tick_ps }) => ticks * tick_ps * 1e-12;

/**
 * In simulated time steps overlap, and the earliest under way is the one told.
 * @param {Recording} recording
 * @param {number} position
 */
function narration(recording, position) {
  const { steps } = recording.playback;
  const moving = underWay(recording, position);
  const step = moving[0]?.step ?? recording.messages.findLast(({ end }) => end <= position)?.step ?? 0;
  const late = latecomers(recording, position).map(({ name }) => name).join(", ");
  const label = step === 0 ? "Start" : `Step ${step} of ${steps.length - 1}`;
  if (!late) return { label, sentence: steps[step][0] };
  const waiting = `Whatever needs ${late} waits for it to join.`;
  return { label, sentence: moving.length > 0 || position === 0 ? `${steps[step][0]} ${waiting}` : waiting };
}

/**
 * @param {Recording} recording
 * @param {number} end of the longest recording on show
 */
export function stage(recording, end) {
  const { playback } = recording;
  const status = html("span", { class: "status" });
  const covered = html("div");
  const frame = html("div", { class: "scene" });
  const zoom = button("Zoom", () => {
    zoom.ariaPressed = `${frame.classList.toggle("zoomed")}`;
    frame.scrollLeft = (frame.scrollWidth - frame.clientWidth) / 2;  // the corners of a ring are empty
  });
  const [label, sentence] = [html("strong"), html("span", { class: "sentence" })];
  const saving = savingButtons(() => ({
    picture: /** @type {SVGSVGElement} */ (frame.firstElementChild),
    title: `${algorithmName(playback)}: ${label.textContent}`,
  }));
  const element = html("div", { class: "stage" },
    html("div", { class: "stage-head" }, html("h3", {}, algorithmName(playback)), zoom, status, saving),
    html("div", { class: "lane", style: `width: ${end > 0 ? 100 * recording.end / end : 100}%` }, covered),
    html("p", { class: "narration", "aria-live": "polite" }, label, " ", sentence),
    frame);

  /** @type {ReturnType<typeof scene> | undefined} */
  let drawn;
  let [position, width] = [0, 0];
  /** @param {number} now */
  const show = (now) => {
    position = now;
    const done = now >= recording.end;
    const told = narration(recording, now);
    if (label.textContent !== told.label) label.textContent = told.label;
    if (sentence.textContent !== told.sentence) sentence.textContent = told.sentence;
    status.textContent = `${done ? "Done in" : "Takes"} ${seconds(durationOf(playback))}`;
    element.classList.toggle("done", done);
    covered.style.width = `${done ? 100 : 100 * now / recording.end}%`;
    drawn?.show(now);
  };
  const redraw = () => {
    if (frame.clientWidth === width || frame.clientWidth === 0) return;
    width = frame.clientWidth;
    drawn = scene(recording, width);
    frame.replaceChildren(drawn.picture);
    zoom.hidden = drawn.legible && !frame.classList.contains("zoomed");
    show(position);
  };
  afterResize(frame, redraw);
  return { element, show, redraw };
}
