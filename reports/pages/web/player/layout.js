// Places the buffers in a ring, a star or a tree that suits the width at hand.

/** @import { Playback } from "collsim/player/recording.js" */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {{width: number, height: number}} Size */
/** @typedef {Size & {cell: Size, corner: (cell: number) => Point, receivingTop: number}} Box corners are from its top left */
/** @typedef {Size & {box: Box, centres: Point[], flaw: number}} Layout */

const padding = 7;
const footing = 16;
const heading = 25;
const cellHeight = 27;
const gap = 58;
const margin = 6;
const comfortableHeight = 440;

/** @type {(a: Point, b: Point, share: number) => Point} */
export const between = (a, b, share) => ({ x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share });

/** @type {(layout: Layout, who: number) => Point} */
export const topLeft = ({ box, centres }, who) => ({ x: centres[who].x - box.width / 2, y: centres[who].y - box.height / 2 });

/** @param {Point} point */
export const movedTo = ({ x, y }) => `translate(${x} ${y})`;

/**
 * @param {Playback} playback
 * @param {number} columns
 * @param {number} cellWidth
 * @returns {Box}
 */
function boxOf({ count, buffers }, columns, cellWidth) {
  const receiving = Math.max(...buffers.map(([, cells]) => cells)) - count;
  const sendingBottom = heading + Math.ceil(count / columns) * cellHeight;
  const receivingTop = sendingBottom + 17;
  const width = Math.max(columns * cellWidth + 2 * padding, 112);
  const bottom = receiving > 0 ? receivingTop + Math.ceil(receiving / columns) * cellHeight : sendingBottom;
  /** @param {number} cell */
  const corner = (cell) => {
    const [index, top] = cell < count ? [cell, heading] : [cell - count, receivingTop];
    return { x: (width - columns * cellWidth) / 2 + (index % columns) * cellWidth, y: top + Math.floor(index / columns) * cellHeight };
  };
  return { width, height: bottom + footing, cell: { width: cellWidth, height: cellHeight }, corner, receivingTop };
}

/** @type {(centres: Point[], box: Box, flaw: number) => Layout} */
function framed(centres, box, flaw) {
  const left = Math.min(...centres.map(({ x }) => x)) - box.width / 2 - margin;
  const top = Math.min(...centres.map(({ y }) => y)) - box.height / 2 - margin;
  const moved = centres.map(({ x, y }) => ({ x: x - left, y: y - top }));
  return {
    box, flaw, centres: moved,
    width: Math.max(...moved.map(({ x }) => x)) + box.width / 2 + margin,
    height: Math.max(...moved.map(({ y }) => y)) + box.height / 2 + margin,
  };
}

/** @type {(playback: Playback, box: Box, width: number) => Layout[]} */
function trees({ parents }, box, width) {
  const leaves = parents.filter((_, who) => !parents.includes(who)).length;
  const pitch = Math.min(Math.max((width - 2 * margin) / leaves, box.width + 12), box.width + 130);
  /** @type {Point[]} */
  const centres = [];
  let placed = 0;
  /** @type {(who: number, depth: number) => number} */
  const place = (who, depth) => {
    const below = parents.flatMap((parent, child) => (parent === who && child !== who ? [place(child, depth + 1)] : []));
    const x = below.length > 0 ? (below[0] + below[below.length - 1]) / 2 : pitch * placed++;
    centres[who] = { x, y: depth * (box.height + gap + 8) };
    return x;
  };
  place(parents.findIndex((parent, who) => parent === who), 0);
  return [framed(centres, box, 0)];
}

/**
 * Ellipses of several widths, each as low as leaves room between the boxes. Squarer ones save room.
 * @type {(playback: Playback, box: Box) => Layout[]}
 */
function circles({ circle, middle }, box) {
  /** @type {(across: number, down: number, roundness: number) => Point[]} */
  const seated = (across, down, roundness) => {
    /** @param {number} value */
    const bent = (value) => Math.sign(value) * Math.abs(Math.round(1e6 * value) / 1e6) ** roundness;
    /** @type {Point[]} */
    const centres = [];
    circle.forEach((who, seat) => {
      const angle = 2 * Math.PI * (seat - ([2, 4].includes(circle.length) ? 0.5 : 0)) / circle.length;
      centres[who] = { x: across * bent(Math.sin(angle)), y: -down * bent(Math.cos(angle)) };
    });
    middle.forEach((who, seat) => { centres[who] = { x: 0, y: (seat - (middle.length - 1) / 2) * (box.height + gap) }; });
    return centres;
  };
  /** @param {Point[]} centres */
  const roomy = (centres) => centres.every((a, index) => centres.slice(0, index).every((b) =>
    Math.abs(a.x - b.x) >= box.width + gap || Math.abs(a.y - b.y) >= box.height + gap));

  const seats = circle.length + middle.length;
  const layouts = [];
  for (const roundness of [1, 0.5]) {
    for (let across = (box.width + gap) / 2; across < (seats + 2) * (box.width + gap); across *= 1.06) {
      let down = 120;
      while (down < 2 * seats * (box.height + gap) && !roomy(seated(across, down, roundness))) down *= 1.06;
      const centres = seated(across, down, roundness);
      if (roomy(centres)) layouts.push(framed(centres, box, 0.04 * (1 - roundness) + 0.03 * Math.abs(Math.log(across / down / 1.8))));
    }
  }
  return layouts;
}

/**
 * A tensor keeps its rows. A flat buffer wraps where that makes the numbers larger.
 * @param {Playback} playback
 * @param {number} cellWidth
 * @param {number} width
 */
export function layoutOf(playback, cellWidth, width) {
  const { count, tensor, shape } = playback;
  const row = Math.max(tensor.at(-1) ?? count, 1);
  const choices = tensor.length > 1 ? [row] : new Set([16, 8, 4, 2].map((columns) => Math.min(columns, row)));
  const layouts = [...choices].flatMap((columns, wraps) =>
    (shape === "tree" ? trees : circles)(playback, boxOf(playback, columns, cellWidth), width)
      .map((layout) => ({ ...layout, flaw: layout.flaw + 0.05 * wraps + (columns < Math.min(row, 4) ? 0.08 : 0) })));
  /** @param {Layout} layout */
  const merit = (layout) => {
    const scale = Math.min(1, width / layout.width);
    return scale - layout.flaw - Math.max(0, layout.height * scale - comfortableHeight) / 1400;
  };
  return layouts.reduce((best, layout) => (merit(layout) > merit(best) ? layout : best));
}
