// Draws one recording at any position: the links, the buffers, and the numbers on their way.
import { seriesColour } from "collsim/common/colours.js";
import { svg } from "collsim/common/dom.js";
import { cellMarks, cellWidthOf, colourOf } from "collsim/player/cells.js";
import { layoutOf, movedTo, topLeft } from "collsim/player/layout.js";
import { latecomers, stateOf, underWay } from "collsim/player/recording.js";
import { route } from "collsim/player/routes.js";
import { traffic } from "collsim/player/traffic.js";

/** @import { Layout, Point } from "collsim/player/layout.js" */
/** @import { Change, Message, Recording } from "collsim/player/recording.js" */
/** @typedef {{element: SVGGElement, show: (position: number) => void}} Part */

const largestScale = 1.3;
const smallestLegibleScale = 0.65;

/** @type {(recording: Recording, layout: Layout) => Part} */
function links(recording, layout) {
  /** @param {Message} message */
  const key = ({ from, to }) => `${from} ${to}`;
  const pairs = [...new Map(recording.messages.map((message) => [key(message), message]))];
  const ways = pairs.map(([, { from, to }]) => route(layout, from, to));
  /** @param {Point[]} way */
  const course = (way) => `M${way.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
  const wires = ways.map((way) => svg("path", { class: "wire", d: course(way) }));
  const arrows = ways.map((way, index) => {
    const [before, tip = before] = way.slice(-2);
    const barbs = [-0.55, 0.55].map((turn) => Math.atan2(tip.y - before.y, tip.x - before.x) + turn)
      .map((angle) => ({ x: tip.x - 9.5 * Math.cos(angle), y: tip.y - 9.5 * Math.sin(angle) }));
    return svg("path", { class: "arrow", stroke: colourOf(recording, pairs[index][1].from), d: course(way) + course([barbs[0], tip, barbs[1]]) });
  });
  return {
    element: svg("g", {}, ...wires, ...arrows),
    show(position) {
      const busy = new Set(underWay(recording, position).map(key));
      arrows.forEach((arrow, index) => arrow.classList.toggle("busy", busy.has(pairs[index][0])));
    },
  };
}

/** @type {(recording: Recording, layout: Layout, who: number) => Part} */
function buffer(recording, layout, who) {
  const { box } = layout;
  const member = recording.members[who];
  const { ranks, count } = recording.playback;
  const cells = member.cells.map((_, cell) => svg("g", { class: "cell", transform: movedTo(box.corner(cell)) }));
  /** @type {(Change | undefined | null)[]} */
  const drawn = cells.map(() => null);
  const results = new Set(member.result);
  const state = svg("text", { class: "aside state", x: 9, y: box.height - 4 });
  const element = svg("g", { class: who < ranks ? "member gpu" : "member", transform: movedTo(topLeft(layout, who)) },
    svg("rect", { class: "case", width: box.width, height: box.height, rx: who < ranks ? 9 : 2 }),
    who < ranks && svg("circle", { cx: 14, cy: 14, r: 5, fill: seriesColour(who) }),
    svg("text", { class: "name", x: who < ranks ? 24 : 9, y: 18 }, member.name),
    cells.length > count && svg("text", { class: "aside", x: 9, y: box.receivingTop - 3 }, "received"),
    svg("rect", { class: "port", x: box.width - 22, y: box.height - 9, width: 16, height: 12, rx: 2 }), state, ...cells);
  return {
    element,
    show(position) {
      const isLate = latecomers(recording, position).includes(member);
      const { awaited, sharers: shared } = stateOf(recording, position, who);
      element.classList.toggle("late", isLate);
      element.classList.toggle("waiting", awaited !== undefined);
      element.classList.toggle("shared", shared > 1);
      state.textContent = (isLate && "late") || (awaited && `waits for ${awaited.name}`) || (shared > 1 && `${shared} share its link`) || "";
      member.cells.forEach((changes, index) => {
        const change = changes.findLast(({ at }) => at <= position);
        const cell = cells[index];
        cell.classList.toggle("fresh", position > 0 && change?.at === position);
        cell.classList.toggle("spent", position >= recording.end && !results.has(index));
        if (change === drawn[index]) return;
        drawn[index] = change;
        cell.classList.toggle("result", results.has(index) && change === changes.at(-1));
        cell.replaceChildren(...cellMarks(recording, box.cell, change));
      });
    },
  };
}

/**
 * @param {Recording} recording
 * @param {number} width at hand
 */
export function scene(recording, width) {
  const layout = layoutOf(recording.playback, cellWidthOf(recording), width);
  const parts = [links(recording, layout), ...recording.members.map((_, who) => buffer(recording, layout, who)), traffic(recording, layout)];
  const grown = Math.max(1, Math.min(largestScale, 480 / layout.height));
  const scale = Math.min(grown, width / layout.width);
  const picture = svg("svg", {
    viewBox: `0 0 ${layout.width} ${layout.height}`, width: Math.floor(scale * layout.width), role: "img",
    style: `--full-width: ${layout.width}px`,
    "aria-label": `The buffers, in a ${recording.playback.shape}`,
  }, ...parts.map(({ element }) => element));
  return { picture, legible: scale >= smallestLegibleScale, show: (/** @type {number} */ position) => parts.forEach((part) => part.show(position)) };
}
