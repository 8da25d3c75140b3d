// Colours for categories. base.css gives them their values, for light and for dark.

const namedColours = 8;
const goldenAngle = 137.5;

/**
 * Past the named ones, hues that never repeat, by turns dark and light.
 * @param {number} index
 */
export const seriesColour = (index) => index < namedColours
  ? `var(--series-${index})`
  : `hsl(${Math.round(goldenAngle * index) % 360}, 65%, ${index % 2 ? 62 : 38}%)`;

/**
 * @typedef {object} LegendEntry
 * @property {string} label
 * @property {string} colour
 * @property {string} [glyph] in place of a square, for a line or a symbol
 */

/**
 * A colour for each name, in their order: as a legend, and as a scale of Plot's.
 * @param {Iterable<string>} names
 * @returns {{legend: LegendEntry[], scale: {domain: string[], range: string[]}}}
 */
export function categories(names) {
  const domain = [...new Set(names)];
  const range = domain.map((_, index) => seriesColour(index));
  return { legend: domain.map((label, index) => ({ label, colour: range[index] })), scale: { domain, range } };
}
