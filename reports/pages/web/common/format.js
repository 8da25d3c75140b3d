// Numbers with their units, for people.

/** @param {number} value */
export const rounded = (value) => Number(value.toPrecision(3)).toLocaleString("en", { maximumSignificantDigits: 3 });

/**
 * @param {[size: number, unit: string][]} units smallest first
 * @param {string} [prefix]
 * @returns {(value: number) => string}
 */
function inUnits(units, prefix = "") {
  return (value) => {
    if (value === 0) return "0";
    const [size, unit] = units.findLast(([least]) => Math.abs(value) >= 0.9995 * least) ?? units[0];
    return `${prefix}${rounded(value / size)}${unit}`;
  };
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
