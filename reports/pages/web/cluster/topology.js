// The page of `topology`: the cluster by tier, its cables and its bill.
import { clusterPicture, foldingNote } from "collsim/cluster/drawing.js";
import { billCard } from "collsim/common/bill.js";
import { chart } from "collsim/common/chart.js";
import { categories } from "collsim/common/colours.js";
import { bandwidth, count, dollars, rounded } from "collsim/common/format.js";
import { table } from "collsim/common/table.js";
import { card, tiles } from "collsim/common/widgets.js";

/** @import { Folded, Line } from "collsim/cluster/drawing.js" */
/** @import { Bill } from "collsim/common/bill.js" */
/**
 * @typedef {object} Topology
 * @property {number} gpus
 * @property {number} switches
 * @property {number} links
 * @property {number | null} oversubscription
 * @property {number | null} bisection_bytes_per_s
 * @property {{medium: string, between: string[], bandwidth_bytes_per_s: number, count: number}[]} cables
 * @property {{text: string, parts: {name: string, text: string}[]}[]} irregularities
 * @property {Bill} bill
 */

const mostKinds = 8;

/** @param {Folded} cluster */
function tierChart(cluster) {
  /** @param {Line} line */
  const bySpeed = (line) => `${line.medium}, ${bandwidth(line.bandwidth_bytes_per_s / line.cables)}`;
  const kind = new Set(cluster.lines.map(bySpeed)).size <= mostKinds ? bySpeed : (/** @type {Line} */ line) => line.medium;
  const { legend, scale } = categories(cluster.lines.map(kind));
  const colour = (/** @type {Line} */ line) => scale.range[scale.domain.indexOf(kind(line))];
  if (cluster.boxes.some((box) => box.faulty)) legend.push({ label: "has an irregularity", colour: "var(--alarm)" });
  return chart({
    title: "The cluster by tier",
    note: `A line is all the cables between two boxes, at their mean speed.${foldingNote(cluster)}`,
    draw: (width) => ({ picture: clusterPicture(cluster, { colour }, width), legend }),
  }).element;
}

/**
 * @param {HTMLElement} main
 * @param {{topology: Topology, cluster: Folded}} data
 */
export function draw(main, { topology, cluster }) {
  const { gpus, switches, links, oversubscription, bisection_bytes_per_s: bisection, cables, bill } = topology;
  /** @type {[string, string][]} */
  const figures = [["GPUs", count(gpus)], ["Network switches", count(switches)], ["Cables", count(links)]];
  if (oversubscription) figures.push(["Oversubscription", `${rounded(oversubscription)}:1`]);
  if (bisection) figures.push(["Bisection", bandwidth(bisection)]);
  main.append(tiles([...figures, ["Cost", dollars(bill.cost_usd)]]), tierChart(cluster));
  for (const { text, parts } of topology.irregularities) {
    main.append(card(text, "", table([
      { title: "Part", value: (part) => part.name },
      { title: "Found", value: (part) => part.text },
    ], parts)));
  }
  if (cables.length > 0) {
    main.append(card("Cables", "", table([
      { title: "Between", value: (group) => group.between.join(" and ") },
      { title: "Medium", value: (group) => group.medium },
      { title: "Each way", value: (group) => group.bandwidth_bytes_per_s, format: bandwidth },
      { title: "Count", value: (group) => group.count },
    ], cables)));
  }
  main.append(billCard("Bill", bill));
}
