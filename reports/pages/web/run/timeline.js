// What each rank did when, under the critical path.
import { chart, plot } from "collsim/common/chart.js";
import { html, svg } from "collsim/common/dom.js";
import { seconds } from "collsim/common/format.js";
import { picker } from "collsim/common/widgets.js";

/** @import { LegendEntry } from "collsim/common/colours.js" */
/** @typedef {{label: string, members: number, faulty: boolean, percents: number[][]}} Row */
/** @typedef {{row: number, from_s: number, to_s: number, kind: string}} Step */
/** @typedef {{rows: Row[], path: Step[], sampled: boolean}} Timeline */

/** The ways to spend time. */
export const doings = [
  { label: "computing", colour: "var(--series-2)" },
  { label: "communicating", colour: "var(--series-0)" },
  { label: "waiting for others", colour: "var(--series-1)" },
];

/** In the order of a row's `percents`. */
const layers = [...doings, { label: "computing backward", colour: "var(--series-4)" }];

const filled = 0.8;
const leastPercentSeen = 8;
const mostJoinedSteps = 300;
const zooms = [1, 4, 16];
const leastPixelsASlot = 4;

/**
 * The slots between two shares of the run, merged until there are no more than `most`.
 * @type {(row: Row, from: number, to: number, most: number) => Row}
 */
function inView(row, from, to, most) {
  const percents = row.percents.map((all) => {
    const slots = all.slice(Math.round(from * all.length), Math.round(to * all.length));
    const each = 2 ** Math.max(0, Math.ceil(Math.log2(slots.length / most)));
    return d3.range(0, slots.length, each).map((first) => d3.mean(slots.slice(first, first + each)) ?? 0);
  });
  return { ...row, percents };
}

/**
 * One outline for all of a doing, as there may be thousands of slots. Shares of a slot are stacked.
 * @param {Row[]} rows
 * @param {number} doing
 * @param {(share: number) => number} x
 * @param {(row: number) => number} y
 */
function outline(rows, doing, x, y) {
  return rows.flatMap(({ percents }, row) => {
    const slots = percents[doing].length;
    /** @param {number} slot */
    const span = (slot) => {
      const below = percents.slice(0, doing).reduce((sum, shares) => sum + shares[slot], 0);
      const own = percents[doing][slot] && Math.max(leastPercentSeen, percents[doing][slot]);
      return [below, below + own].map((part) => y(row + filled * (0.5 - part / 100)).toFixed(1));
    };
    const blocks = [];
    for (let from = 0, to = 1; from < slots; from = to++) {
      const [low, high] = span(from);
      while (to < slots && `${span(to)}` === `${low},${high}`) ++to;
      if (low !== high) blocks.push(`M${x(from / slots).toFixed(1)},${low}V${high}H${x(to / slots).toFixed(1)}V${low}z`);
    }
    return blocks;
  }).join("");
}

/**
 * @param {Timeline} timeline
 * @param {number} time
 * @param {number[]} view its ends, as shares of `time`
 * @param {number} width
 */
function timelinePicture({ rows: whole, path }, time, [from, to], width) {
  const rows = whole.map((row) => inView(row, from, to, width / leastPixelsASlot));
  const letters = Math.min(Math.max(...rows.map((row) => row.label.length)), Math.floor(width / 21), 26);
  /** @param {Row} row */
  const label = ({ label: text, faulty }) => (faulty ? "✕ " : "") + (text.length > letters ? `${text.slice(0, letters - 1)}…` : text);
  /** @type {Plot.RenderFunction} */
  const bars = (_, { x, y }) => svg("g", {}, ...layers.map(({ label: name, colour }, doing) => svg("path", {
    "aria-label": name, fill: colour,
    d: outline(rows, doing, (share) => x?.((from + share * (to - from)) * time), (row) => y?.(row)),
  })));
  const joins = path.length > mostJoinedSteps ? [] : path.slice(1).map((step, index) => ({ ...step, before: path[index] }));
  return plot({
    width, height: rows.length * (rows.length > 16 ? 14 : 24) + 48, marginLeft: 6.4 * letters + 24, marginTop: 6,
    x: { label: "Time", domain: [from * time, to * time], ticks: width / 140, tickFormat: seconds.tick },
    y: { axis: null, domain: [rows.length - 0.5, -0.5] },
    marks: [
      bars,
      Plot.text(rows, { frameAnchor: "left", textAnchor: "end", dx: -6, fontSize: 11, y: (_, row) => row, text: label, title: "label",
        fill: (row) => (row.faulty ? "var(--alarm)" : "currentColor") }),
      Plot.link(joins, { x1: (join) => join.before.to_s, y1: (join) => join.before.row, x2: "from_s", y2: "row", stroke: "var(--ink)", strokeWidth: 0.75, clip: true }),
      Plot.ruleY(path, { y: "row", x1: "from_s", x2: "to_s", stroke: "var(--ink)", strokeWidth: 3.5, clip: true,
        title: (step) => `${step.kind}: ${seconds(step.to_s - step.from_s)}` }),
    ],
  });
}

/**
 * @param {Timeline} timeline
 * @param {number} time
 * @param {string} whyNoPath
 */
export function timelineChart(timeline, time, whyNoPath) {
  const { rows, path, sampled } = timeline;
  /** @type {LegendEntry[]} */
  const legend = layers.filter((_, doing) => rows.some((row) => row.percents[doing].some(Boolean)));
  if (path.length > 0) legend.push({ label: "critical path", colour: "var(--ink)", glyph: "━" });
  if (rows.some((row) => row.faulty)) legend.push({ label: "has a fault, or a faulty link", colour: "var(--alarm)", glyph: "✕" });
  const note = [
    "A colour's height in a row is its share of that moment.",
    rows.some((row) => row.members > 1) && "Neighbours share a row.",
    sampled && "The critical path is sampled.",
    whyNoPath && `It is empty: ${whyNoPath}.`,
  ].filter(Boolean).join(" ");
  let [zoom] = zooms;
  const pan = html("input", { type: "range", min: 0, max: 1, step: "any", value: 0, "aria-label": "Part of the run", hidden: "" });
  const { element, redraw } = chart({
    title: "Timeline",
    note,
    controls: [picker("Zoom", zooms.map((each) => `${each}×`), (index) => {
      zoom = zooms[index];
      pan.hidden = zoom === 1;
      redraw();
    }), pan],
    draw: (width) => {
      const from = pan.valueAsNumber * (1 - 1 / zoom);
      return { picture: timelinePicture(timeline, time, [from, from + 1 / zoom], width), legend };
    },
  });
  pan.addEventListener("input", redraw);
  return element;
}
