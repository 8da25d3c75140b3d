// One algorithm: its name, how far it has come, its picture and what it is doing.
import { afterResize, html } from "collsim/common/dom.js";
import { seconds } from "collsim/common/format.js";
import { savingButtons } from "collsim/common/saving.js";
import { button, choicesIn } from "collsim/common/widgets.js";
import { narration } from "collsim/player/narration.js";
import { scene } from "collsim/player/scene.js";

/** @import { Playback, Recording } from "collsim/player/recording.js" */

/** @param {Playback} playback */
export const algorithmName = ({ algorithm }) =>
  algorithm.replaceAll("_", " ").replace(/sharp|nvls|^./, (letters) => letters.toUpperCase());

/** @param {Playback} playback */
export const durationOf = ({ ticks, tick_ps }) => ticks * tick_ps * 1e-12;

/**
 * @param {Recording} recording
 * @param {number} end of the longest recording on show
 */
export function stage(recording, end) {
  const { playback } = recording;
  const status = html("span", { class: "status" });
  const covered = html("div");
  const frame = html("div", { class: "scene", "aria-label": "When zoomed, the arrow keys pan" });
  const zoom = button("Zoom", () => {
    zoom.ariaPressed = `${frame.classList.toggle("zoomed")}`;
    frame.tabIndex = frame.classList.contains("zoomed") ? 0 : -1;
    frame.querySelector(".member .name")?.scrollIntoView({ block: "nearest", inline: "start" });
    frame.scrollBy(-30, 0);
    frame.focus();
  });
  const [label, sentence] = [html("strong"), html("span", { class: "sentence" })];
  const saving = savingButtons(() => ({
    picture: /** @type {SVGSVGElement} */ (frame.firstElementChild),
    title: `${algorithmName(playback)}: ${label.textContent}`,
    caption: [choicesIn(document.querySelector(".choices") ?? element), sentence.textContent, status.textContent],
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
    status.textContent = `${done ? "Done in" : "Takes"} ${seconds(durationOf(playback))}${playback.healthy_s ? `; ${seconds(playback.healthy_s)} when healthy` : ""}`;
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
