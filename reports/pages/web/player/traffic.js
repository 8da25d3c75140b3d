// The numbers on their way: each leaves its own cell, rides the link, and lands in the cell that it changes.
import { svg } from "collsim/common/dom.js";
import { cellMarks, colourOf } from "collsim/player/cells.js";
import { between, movedTo, topLeft } from "collsim/player/layout.js";
import { route } from "collsim/player/routes.js";

/** @import { Layout, Point } from "collsim/player/layout.js" */
/** @import { Message, Recording } from "collsim/player/recording.js" */
/** @import { Part } from "collsim/player/scene.js" */

/** A large message shrinks towards this size on the link, so that it hides no buffer. */
const roomOnLink = { width: 90, height: 40 };
const smallestScale = 0.6;

/**
 * @param {Recording} recording
 * @param {Layout} layout
 * @param {Message} message
 */
function flight(recording, layout, { from, to, items }) {
  const { box } = layout;
  /** @type {(who: number, cell: number) => Point} */
  const place = (who, cell) => ({ x: topLeft(layout, who).x + box.corner(cell).x, y: topLeft(layout, who).y + box.corner(cell).y });
  const ways = items.map(([leaves, lands]) => [place(from, leaves), place(to, lands)]);
  const [xs, ys] = [ways.map(([{ x }]) => x), ways.map(([{ y }]) => y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [width, height] = [Math.max(...xs) - left + box.cell.width, Math.max(...ys) - top + box.cell.height];
  const shrunk = Math.max(smallestScale, Math.min(1, roomOnLink.width / width, roomOnLink.height / height));
  // Short of halfway, so that messages which cross do not meet there.
  const way = route(layout, from, to);
  const waypoint = way[Math.floor(0.45 * way.length)];
  const chunks = items.map(([, , value, sources]) => svg("g", { class: "cell" }, ...cellMarks(recording, box.cell, { value, sources })));
  return {
    element: svg("g", { class: "chunk", style: `--carried: ${colourOf(recording, from)}` }, ...chunks),
    /** @param {number} share of the way */
    move(share) {
      const bulge = 4 * share * (1 - share);
      ways.forEach(([start, end], index) => {
        const [straight, halfway] = [between(start, end, share), between(start, end, 0.5)];
        const onLink = { x: waypoint.x + shrunk * (start.x - left - width / 2), y: waypoint.y + shrunk * (start.y - top - height / 2) };
        const at = { x: straight.x + bulge * (onLink.x - halfway.x), y: straight.y + bulge * (onLink.y - halfway.y) };
        chunks[index].setAttribute("transform", `${movedTo(at)} scale(${1 - bulge * (1 - shrunk)})`);
      });
    },
  };
}

/**
 * How far a message has come. It lingers on the link, and rests there while it waits its turn.
 * @type {(message: Message, position: number) => number}
 */
function progress({ start, end, used }, position) {
  const span = end - start;
  const lastLeg = Math.max(start + span / 2, used - span / 2);
  const share = Math.min(0.5, (position - start) / span) + (position > lastLeg ? (position - lastLeg) / span : 0);
  return share + 0.08 * Math.sin(2 * Math.PI * share);
}

/** @type {(recording: Recording, layout: Layout) => Part} */
export function traffic(recording, layout) {
  const element = svg("g");
  /** @type {Map<Message, ReturnType<typeof flight>>} */
  const flights = new Map();
  return {
    element,
    show(position) {
      for (const message of recording.messages) {
        if (position <= message.start || position >= message.used) {
          flights.get(message)?.element.remove();
          flights.delete(message);
          continue;
        }
        const current = flights.get(message) ?? flight(recording, layout, message);
        if (!flights.has(message)) element.append(current.element);
        flights.set(message, current);
        current.move(progress(message, position));
      }
    },
  };
}
