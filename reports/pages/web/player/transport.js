// Play, pause, step, scrub and speed, by pointer and by keyboard.
import { html, svg } from "collsim/common/dom.js";
import { picker } from "collsim/common/widgets.js";

/**
 * @typedef {object} Course
 * @property {number[]} stops where stepping halts, in order from 0
 * @property {number} lasts seconds, at normal speed
 * @property {(position: number) => string} reading of the clock
 * @property {(position: number) => void} show
 */

const speeds = [0.25, 0.5, 1, 2, 4];
const secondsToStep = 0.7;
const notches = 1000;
const icons = {
  start: "M3 3h2v10H3zM13 3v10L6 8z",
  back: "M10.5 2L12 3.5L7.5 8L12 12.5L10.5 14L4.5 8z",
  play: "M4.5 2.5v11L13.5 8z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
  forward: "M5.5 2L4 3.5L8.5 8L4 12.5L5.5 14L11.5 8z",
  end: "M11 3h2v10h-2zM3 3v10L10 8z",
};

/** @type {(label: string, icon: string, onClick: () => void) => HTMLButtonElement} */
function iconButton(label, icon, onClick) {
  const element = html("button", { type: "button", "aria-label": label, title: label },
    svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: icon })));
  element.addEventListener("click", onClick);
  return element;
}

export function transport() {
  /** @type {Course} */
  let course = { stops: [0], lasts: 1, reading: () => "", show: () => {} };
  let [position, goal, pace, speed, playing, frame] = [0, 0, 0, 1, false, 0];
  const end = () => course.stops[course.stops.length - 1];

  const render = () => {
    slider.valueAsNumber = end() > 0 ? notches * position / end() : 0;
    slider.ariaValueText = clock.textContent = course.reading(position);
    play.ariaLabel = play.title = playing ? "Pause" : "Play";
    play.querySelector("path")?.setAttribute("d", playing ? icons.pause : icons.play);
    course.show(position);
  };
  /** @param {number} target */
  const jump = (target) => {
    cancelAnimationFrame(frame);
    [position, goal, playing] = [target, target, false];
    render();
  };
  /** @type {(target: number, perSecond: number) => void} */
  const glide = (target, perSecond) => {
    cancelAnimationFrame(frame);
    [goal, pace] = [target, perSecond];
    let before = performance.now();
    const advance = () => {
      const now = performance.now();
      const stride = pace * speed * Math.min(now - before, 100) / 1000;
      before = now;
      if (stride >= Math.abs(goal - position)) return jump(goal);
      position += Math.sign(goal - position) * stride;
      render();
      frame = requestAnimationFrame(advance);
    };
    advance();
  };
  /** @param {1 | -1} direction */
  const step = (direction) => {
    const from = playing ? position : goal;
    const target = (direction > 0 ? course.stops.find((stop) => stop > from) : course.stops.findLast((stop) => stop < from)) ?? from;
    playing = false;
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) jump(target);
    else glide(target, Math.abs(target - position) / secondsToStep);
  };
  const toggle = () => {
    if (playing) return jump(position);
    if (position >= end()) position = 0;
    playing = true;
    glide(end(), end() / course.lasts);
  };

  const play = iconButton("Play", icons.play, toggle);
  play.classList.add("play");
  const clock = html("span", { class: "clock" });
  const slider = html("input", { type: "range", min: 0, max: notches, "aria-label": "Position" });
  slider.addEventListener("input", () => jump(end() * (slider.valueAsNumber / notches)));
  const speedPicker = picker("Speed", speeds.map((each) => `${each}×`), (index) => { speed = speeds[index]; }, speeds.indexOf(1));
  /** @param {number} by */
  const shiftSpeed = (by) => {
    speed = speeds[speeds.indexOf(speed) + by] ?? speed;
    /** @type {HTMLSelectElement} */ (speedPicker.control).selectedIndex = speeds.indexOf(speed);
  };

  /** @type {Record<string, (shifted: boolean) => void>} */
  const keys = {
    " ": toggle,
    ArrowRight: (shifted) => (shifted ? jump(Math.min(end(), position + end() / 100)) : step(1)),
    ArrowLeft: (shifted) => (shifted ? jump(Math.max(0, position - end() / 100)) : step(-1)),
    Home: () => jump(0),
    End: () => jump(end()),
    "+": () => shiftSpeed(1),
    "=": () => shiftSpeed(1),
    "-": () => shiftSpeed(-1),
  };

  return {
    element: html("div", { class: "transport" },
      html("div", { class: "buttons" },
        iconButton("To the start", icons.start, () => jump(0)), iconButton("Step back", icons.back, () => step(-1)), play,
        iconButton("Step forward", icons.forward, () => step(1)), iconButton("To the end", icons.end, () => jump(end()))),
      slider, clock, speedPicker),
    /** @param {Course} next */
    load(next) {
      course = next;
      jump(0);
    },
    /** @param {KeyboardEvent} event */
    onKey(event) {
      // A button keeps its Space, and a list the letters that are typed into it.
      const owner = event.key === " " ? "summary, button" : `.zoomed${event.key.length === 1 ? ", select" : ""}`;
      const taken = event.target instanceof Element && event.target.matches(`:is(${owner}, select:open, select:open *, [type=search])`);
      if (taken || event.ctrlKey || event.metaKey || event.altKey || !(event.key in keys)) return;
      event.preventDefault();
      keys[event.key](event.shiftKey);
    },
  };
}
