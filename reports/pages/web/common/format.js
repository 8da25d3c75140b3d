// Numbers with their units, for people.

/** @type {(value: number, digits: number) => string} */
const toDigits = (value, digits) => Number(value.toPrecision(digits)).toLocaleString("en", { maximumSignificantDigits: digits });

/** @param {number} value */
export const rounded = (value) => toDigits(value, 3);

/**
 * A format of three digits. Its `tick` labels an axis, with as many more as tell the ticks apart.
 * @param {[size: number, unit: string][]} units smallest first
 * @param {string} [prefix]
 */
function inUnits(units, prefix = "") {
  /** @type {(value: number, digits: number) => string} */
  const text = (value, digits) => {
    if (value === 0) return "0";
    const [size, unit] = units.findLast(([least]) => Math.abs(value) >= (1 - 0.5 / 10 ** digits) * least) ?? units[0];
    return `${prefix}${toDigits(value / size, digits)}${unit}`;
  };
  /** @type {(value: number, index: number, ticks?: number[]) => string} */
  const tick = (value, _, ticks = []) => {
    let digits = 3;
    while (digits < 12 && new Set(ticks.map((each) => text(each, digits))).size < ticks.length) ++digits;
    return text(value, digits);
  };
  return Object.assign((/** @type {number} */ value) => text(value, 3), { tick });
}

export const seconds = inUnits([[1e-9, " ns"], [1e-6, " µs"], [1e-3, " ms"], [1, " s"], [3600, " h"], [86400, " days"]]);
export const bytes = inUnits([[1, " B"], [2 ** 10, " KiB"], [2 ** 20, " MiB"], [2 ** 30, " GiB"], [2 ** 40, " TiB"]]);
export const bandwidth = inUnits([[1, " B/s"], [1e3, " kB/s"], [1e6, " MB/s"], [1e9, " GB/s"], [1e12, " TB/s"]]);
export const watts = inUnits([[1, " W"], [1e3, " kW"], [1e6, " MW"]]);
export const dollars = inUnits([[1, ""], [1e3, "k"], [1e6, "M"], [1e9, "B"]], "$");
export const magnitude = inUnits([[1, ""], [1e3, "k"], [1e6, "M"], [1e9, "G"], [1e12, "T"]]);

/** @param {number} value */
export const count = (value) => value.toLocaleString("en");

/** @param {number} share where 1 is all */
export const percent = (share) => `${rounded(100 * share)}%`;

/** @param {number} ratio */
export const factor = (ratio) => `${ratio.toFixed(2)}×`;

/**
 * The unit that a key ends in, or that of the nearest parent that has one.
 * @param {string} key
 * @returns {(value: number) => string}
 */
export function formatOf(key) {
  if (key.endsWith("bytes_per_s")) return bandwidth;
  if (key.endsWith("_s") && !key.endsWith("_per_s")) return seconds;
  if (key.endsWith("bytes")) return bytes;
  if (key.endsWith("_usd")) return dollars;
  if (/(utilization|fraction|goodput)$/.test(key)) return percent;
  return key.includes(".") ? formatOf(key.slice(0, key.lastIndexOf("."))) : magnitude;
}
