// The cluster by tier: a row of boxes for each, and a line for the cables between two boxes.
import { svg } from "collsim/common/dom.js";
import { bandwidth, count } from "collsim/common/format.js";

/** @typedef {{tier: keyof typeof tierNames, first: string, last: string, from: number, to: number, faulty: boolean}} Box */
/** @typedef {{a: number, b: number, medium: string, cables: number, bandwidth_bytes_per_s: number, load: number, fault: string}} Line */
/** @typedef {{boxes: Box[], lines: Line[]}} Folded */
/** @typedef {{colour: (line: Line) => string, remark?: (line: Line) => string}} Paint */
/** @typedef {{x: number, y: number, width: number, label: string}} Place */

/** From the top down. */
const tierNames = { core: "Cores", spine: "Spines", leaf: "Leaves", nic: "NICs", node: "Nodes", gpu: "GPUs", nvswitch: "NVSwitches" };

const boxHeight = 20;
const letterWidth = 5.9;
const highestArc = 90;

/** @param {Box} box */
const boxName = ({ first, last }) => (first === last ? first : `${first} to ${last}`);

/**
 * Drops the last words that all have, such as a domain.
 * @param {string[]} names
 * @returns {string[]}
 */
function withoutSharedEnding(names) {
  const [word] = names[0].match(/[._-][^._-]*$/) ?? [];
  if (!word || names.length < 2 || !names.every((name) => name.endsWith(word) && name !== word)) return names;
  return withoutSharedEnding(names.map((name) => name.slice(0, -word.length)));
}

/**
 * Names, or else numbers, in the fullest form for which all of a tier's boxes have room.
 * @param {Box[]} boxes
 * @param {number} width
 */
function boxLabels(boxes, width) {
  // The names' own numbers where nothing else tells them apart, and otherwise positions.
  const stems = new Set(boxes.flatMap(({ first, last }) => [first, last].map((name) => name.replace(/\d+$/, ""))));
  /** @type {(name: string, position: number) => string} */
  const number = (name, position) => (stems.size === 1 && name.match(/\d+$/)?.[0]) || `#${position}`;
  const spans = boxes.map(({ first, last, from, to }) => ({ first, alone: from === to, low: number(first, from), high: number(last, to) }));
  const forms = [
    spans.map(({ first, alone, low, high }) => (alone ? first : `${low}–${high}`)),
    spans.map(({ alone, low, high }) => (alone ? low : `${low}–${high}`)),
    spans.map(({ alone, low }) => (alone ? low : `${low}…`)),
  ];
  // A switch's position means nothing to one who knows it by name, so the end of what differs stays.
  const letters = Math.floor(width / letterWidth) - 1;
  if (stems.size > 1 && letters > 3 && !["gpu", "nic"].includes(boxes[0].tier)) {
    const ending = (/** @type {string} */ name, /** @type {number} */ room) => (name.length > room ? `…${name.slice(1 - room)}` : name);
    const names = spans.map(({ first }) => first);
    const own = names.some((name) => name.length > letters) ? withoutSharedEnding(names) : names;
    return spans.map(({ alone }, at) => (alone ? ending(own[at], letters + 1) : `${ending(own[at], letters)}+`));
  }
  return forms.find((labels) => labels.every((label) => label.length * letterWidth <= width)) ?? [];
}

/**
 * @param {Folded} cluster
 * @param {number} width
 */
function layOut({ boxes, lines }, width) {
  const left = width < 560 ? 2 : 84;
  /** @type {Place[]} */
  const places = [];
  const captions = [];
  let y = 0;
  for (const [tier, name] of Object.entries(tierNames)) {
    const members = boxes.flatMap((box, index) => (box.tier === tier ? [index] : []));
    if (members.length === 0) continue;
    const arcs = lines.some(({ a, b }) => a !== b && boxes[a].tier === tier && boxes[b].tier === tier);
    if (y === 0) y = arcs ? highestArc + 24 : 30;
    else y += tier === "nvswitch" ? 58 : 124;
    const step = (width - left - 2) / members.length;
    const boxWidth = Math.min(step - Math.min(3, step / 5), 92);
    const labels = boxLabels(members.map((index) => boxes[index]), boxWidth);
    members.forEach((index, place) => {
      places[index] = { x: left + (place + 0.5) * step, y, width: boxWidth, label: labels[place] ?? "" };
    });
    const total = count(boxes[members[members.length - 1]].to + 1);
    const style = { "font-size": 12, fill: "var(--muted)" };
    captions.push(...(left > 2
      ? [svg("text", { ...style, x: 0, y: y - 1, fill: "currentColor" }, name), svg("text", { ...style, x: 0, y: y + 13 }, total)]
      : [svg("text", { ...style, x: 2, y: y - 15, fill: "currentColor", stroke: "var(--card)", "stroke-width": 4, "paint-order": "stroke" }, `${name}: ${total}`)]));
  }
  return { places, captions, height: y + boxHeight };
}

/**
 * A line between tiers, an arc within one, or a bar under a box for the cables inside it.
 * @param {Place} a
 * @param {Place} b
 */
function course(a, b) {
  const edge = boxHeight / 2;
  if (a === b) return `M${a.x - a.width / 2},${a.y + edge + 3}h${a.width}`;
  if (a.y === b.y) {
    const rise = Math.min(highestArc, 3.2 * Math.sqrt(Math.abs(a.x - b.x)));
    return `M${a.x},${a.y - edge}Q${(a.x + b.x) / 2},${a.y - edge - 2 * rise} ${b.x},${b.y - edge}`;
  }
  const [upper, lower] = a.y < b.y ? [a, b] : [b, a];
  return `M${upper.x},${upper.y + edge}L${lower.x},${lower.y - edge}`;
}

/**
 * @param {Box} box
 * @param {Place} place
 */
function boxMark(box, { x, y, width, label }) {
  return svg("g", { class: box.faulty ? "part faulty" : "part" },
    svg("title", {}, boxName(box) + (box.faulty ? ": has a fault" : "")),
    svg("rect", { x: x - width / 2, y: y - boxHeight / 2, width, height: boxHeight, rx: 3,
      fill: box.faulty ? "var(--alarm)" : "var(--page)", stroke: box.faulty ? "var(--alarm)" : "var(--muted)", "stroke-width": 0.75 }),
    svg("text", { x, y: y + 3.5, "text-anchor": "middle", "font-size": 9.5, fill: box.faulty ? "var(--card)" : "currentColor" }, label));
}

/**
 * @param {Folded} cluster
 * @param {Paint} paint
 * @param {number} width
 */
export function clusterPicture(cluster, { colour, remark }, width) {
  const { boxes } = cluster;
  const { places, captions, height } = layOut(cluster, width);
  const thickness = Math.max(0.7, Math.min(2.5, Math.sqrt(width / 4 / cluster.lines.length)));
  /** @param {Line} line */
  const tip = (line) => [
    line.a === line.b ? `Within ${boxName(boxes[line.a])}` : `${boxName(boxes[line.a])} – ${boxName(boxes[line.b])}`,
    `${count(line.cables)} × ${bandwidth(line.bandwidth_bytes_per_s / line.cables)}, ${line.medium}`,
    remark?.(line), line.fault].filter(Boolean).join("\n");
  /** @param {Line} line */
  const lineMark = (line) => {
    const d = course(places[line.a], places[line.b]);
    const own = line.a === line.b ? 3 : thickness;
    return svg("g", { class: line.fault ? "cables faulty" : "cables", fill: "none" }, svg("title", {}, tip(line)),
      line.fault && svg("path", { d, stroke: "var(--card)", "stroke-width": own + 9 }),
      line.fault && svg("path", { d, stroke: "var(--alarm)", "stroke-width": own + 5, "stroke-dasharray": "7 4" }),
      svg("path", { d, stroke: colour(line), "stroke-width": own }));
  };
  // What matters most is drawn last.
  const lines = cluster.lines.toSorted((a, b) => Number(a.fault !== "") - Number(b.fault !== "") || a.load - b.load);
  return svg("svg", { width, height, viewBox: `0 0 ${width} ${height}` },
    ...lines.map(lineMark), ...boxes.map((box, index) => boxMark(box, places[index])), ...captions);
}

/** @param {Folded} cluster */
export const foldingNote = ({ boxes }) =>
  boxes.some((box) => box.from !== box.to) ? " Neighbours share a box; a bar under it is its own cables." : "";
