// The links of a run, by how busy they were.
import { clusterPicture, foldingNote } from "collsim/cluster/drawing.js";
import { chart } from "collsim/common/chart.js";
import { bandwidth, bytes, percent, rounded, seconds } from "collsim/common/format.js";
import { table } from "collsim/common/table.js";
import { card } from "collsim/common/widgets.js";

/** @import { Folded, Line } from "collsim/cluster/drawing.js" */
/** @import { LegendEntry } from "collsim/common/colours.js" */
/** @typedef {{from: string, to: string, bandwidth_bytes_per_s: number, bytes: number, load: number, paused_s: number | null, fault: string}} Link */
/** @typedef {Folded & {links: Link[]}} UsedCluster */

const shades = 5;
const mostFaultsNamed = 4;

/** @param {UsedCluster} cluster */
export function loadChart(cluster) {
  const peak = Math.max(1e-6, ...cluster.lines.map((line) => line.load));
  const decade = 10 ** Math.floor(Math.log10(peak));
  const top = decade * ([1, 2.5, 5].find((size) => peak <= 1.0001 * size * decade) ?? 10);
  /** @param {Line} line */
  const colour = ({ load }) =>
    (load > 0 ? `var(--load-${Math.max(0, Math.min(shades - 1, Math.ceil(shades * load / top - 1e-6) - 1))})` : "var(--line)");

  /** @type {LegendEntry[]} */
  const legend = [{ label: "idle", colour: "var(--line)" }];
  const busy = cluster.lines.some((line) => line.load > 0);
  for (let shade = 0; busy && shade < shades; ++shade) {
    legend.push({ label: `${rounded(100 * top * shade / shades)}–${percent(top * (shade + 1) / shades)}`, colour: `var(--load-${shade})` });
  }
  const faults = [...new Set(cluster.lines.map((line) => line.fault).filter(Boolean))];
  for (const label of faults.length > mostFaultsNamed ? ["faulty link"] : faults) legend.push({ label, colour: "var(--alarm)", glyph: "╍" });
  if (cluster.boxes.some((box) => box.faulty)) legend.push({ label: "has a fault, or a faulty NIC", colour: "var(--alarm)" });
  const paint = { colour, remark: (/** @type {Line} */ line) => `load up to ${percent(line.load)}` };
  return chart({
    title: "Load on the links",
    note: `A line's busiest link, as a share of the bandwidth that it had over the run.${foldingNote(cluster)}`,
    draw: (width) => ({ picture: clusterPicture(cluster, paint, width), legend }),
  }).element;
}

/** @param {Link[]} links */
export const linksCard = (links) => card("Faulty and busiest links", "Up to 200 of each, those that were paused first. The flag --links writes every link.", table([
  { title: "From", value: (link) => link.from },
  { title: "To", value: (link) => link.to },
  { title: "Fault", value: (link) => link.fault },
  { title: "Bandwidth", value: (link) => link.bandwidth_bytes_per_s, format: bandwidth },
  { title: "Carried", value: (link) => link.bytes, format: bytes },
  { title: "Load", value: (link) => link.load, format: percent },
  { title: "Paused", value: (link) => link.paused_s, format: seconds },
], links));
