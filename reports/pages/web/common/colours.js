// Colours for categories. base.css gives them their values, for light and for dark.

export const distinctColours = 8;

/** @param {number} index */
export const seriesColour = (index) => `var(--series-${index % distinctColours})`;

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
