// The parts of a cluster, with their prices.
import { dollars, watts } from "collsim/common/format.js";
import { table } from "collsim/common/table.js";
import { card } from "collsim/common/widgets.js";

/** @typedef {{part: string, count?: number, cost_usd: number, power_w: number}} Part */
/** @typedef {{cost_usd: number, network_cost_usd: number, power_w: number, illustrative: boolean, parts: Part[]}} Bill */

/**
 * @param {string} title
 * @param {Bill} bill
 */
export function billCard(title, { cost_usd, network_cost_usd, power_w, illustrative, parts }) {
  const caveat = illustrative ? " Prices are illustrative." : "";
  return card(title, `${dollars(cost_usd)} and ${watts(power_w)}; the network costs ${dollars(network_cost_usd)}.${caveat}`,
    table([
      { title: "Part", value: (row) => row.part },
      { title: "Count", value: (row) => row.count },
      { title: "Cost", value: (row) => row.cost_usd, format: dollars },
      { title: "Power", value: (row) => row.power_w, format: watts },
    ], parts));
}
