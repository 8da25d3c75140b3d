// One number, coloured by whose data it holds.
import { seriesColour } from "collsim/common/colours.js";
import { svg } from "collsim/common/dom.js";

/** @import { Size } from "collsim/player/layout.js" */
/** @import { Content, Recording } from "collsim/player/recording.js" */

/**
 * A long fraction keeps four digits, and says so; the tooltip has them all.
 * @param {string} value
 */
const brief = (value) => (/[.e]/.test(value) && value.length > 8 ? `≈${Number(value).toPrecision(4)}` : value);

/** @param {Recording} recording */
export function cellWidthOf({ members }) {
  const longest = members.flatMap(({ cells }) => cells.flat()).reduce((most, { value }) => Math.max(most, brief(value).length), 0);
  return Math.max(32, 11 + 8.2 * longest);
}

/** @type {(recording: Recording, who: number) => string} */
export const colourOf = ({ playback }, who) => (who < playback.ranks ? seriesColour(who) : "var(--ink)");

/** @type {(recording: Recording, sources: number) => number[]} */
const ranksIn = ({ playback }, sources) =>
  Array.from({ length: playback.ranks }, (_, rank) => rank).filter((rank) => sources & (1 << rank));

/**
 * In a reduction each rank has its own place on the bar, which so fills up, and reads without colour.
 * @param {Recording} recording
 * @param {Size} size
 * @param {Content | undefined} content
 */
export function cellMarks(recording, { width, height }, content) {
  const outline = { x: 1.5, y: 1.5, width: width - 3, height: height - 3, rx: 4 };
  const face = svg("rect", { ...outline, class: content ? "face" : "face vacant" });
  if (!content) return [face];
  const owners = ranksIn(recording, content.sources);
  const { reduces, ranks } = recording.playback;
  const share = (width - 8) / (reduces ? ranks : 1);
  return [
    face,
    ...owners.length === 1 ? [svg("rect", { ...outline, class: "tint", fill: seriesColour(owners[0]) })] : [],
    ...owners.map((rank) =>
      svg("rect", { x: 4 + (reduces ? rank * share : 0), y: height - 7.5, width: share, height: 4, fill: seriesColour(rank) })),
    svg("text", { x: width / 2, y: height - 10.5 }, brief(content.value)),
    svg("title", {}, `${content.value}, from ${owners.map((rank) => recording.members[rank].name).join(", ")}`),
  ];
}
