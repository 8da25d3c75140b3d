// The page of `sweep`: curves, which choice wins where, and every point.
import { amountScale, chart, plot } from "collsim/common/chart.js";
import { categories } from "collsim/common/colours.js";
import { percent } from "collsim/common/format.js";
import { picker } from "collsim/common/widgets.js";
import { fixedNote, metricsOf, pointsCard, pointsOf, priceNote } from "collsim/studies/points.js";
import { labelWidth, thinned, view } from "collsim/studies/view.js";

/** @import { Drawing } from "collsim/common/chart.js" */
/** @import { Grid, Metric, Point } from "collsim/studies/points.js" */
/** @typedef {ReturnType<typeof view>["role"]} Roles */
/** @typedef {Grid & {choice: number, tie_share: number}} Data */

const tied = "a tie";

/** @type {(points: Point[], metric: Metric, role: Roles, width: number) => Drawing} */
function curves(points, { key, title, format }, role, width) {
  const [series, across] = [role(1), role(0)];
  const { legend, scale } = categories(series.values);
  /** @param {Point} point */
  const y = (point) => (point.usable ? point.figures[key] ?? NaN : NaN);
  // A line is wider by each equal one that is drawn over it.
  const lines = d3.groups(points, series.of).map(([name, own]) => ({ name, course: `${own.map((point) => format(y(point)))}` }));
  const covers = new Map(lines.map(({ name, course }, at) => [name, lines.slice(at + 1).filter((other) => other.course === course).length]));
  const mostCovered = Math.max(...covers.values());
  /** @param {Point} point */
  const extra = (point) => 2 * (covers.get(series.of(point)) ?? 0) / Math.max(1, mostCovered / 2);
  const picture = plot({
    width,
    r: { type: "identity" },
    x: { type: "point", label: across.name, domain: across.values, ticks: thinned(across.values, width - 90), padding: 0.2 },
    y: { ...amountScale(points.map(y).filter(Number.isFinite)), label: title, tickFormat: format },
    color: scale,
    marks: [
      key === "time_s" ? Plot.ruleX(points.filter((point) => point.usable && point.figures.min_s), { x: across.of, y1: (point) => point.figures.min_s, y2: (point) => point.figures.max_s, stroke: series.of }) : null,
      Plot.line(points, { x: across.of, y, z: series.of, stroke: series.of, strokeWidth: (point) => 1.5 + 2 * extra(point) }),
      Plot.dot(points, { x: across.of, y, fill: series.of, r: (point) => 4 + extra(point), tip: true, title: (point) => `${point.settings}\n${format(y(point))}` }),
    ],
  });
  return { picture, legend: series.name ? legend : [] };
}

/**
 * The lead that the luck of two points' trials could give the first.
 * @type {(first: Point, second: Point, key: string) => number}
 */
function spread({ figures: first }, { figures: second }, key) {
  if (!key.endsWith("_s")) return 0;
  return Number(first.max_s) / Number(first.time_s) * Number(second.time_s) / Number(second.min_s ?? second.time_s) - 1 || 0;
}

/** @type {(points: Point[], metric: Metric, role: Roles, width: number, tieShare: number) => Drawing} */
function winners(points, { key, format, moreIsBetter }, role, width, tieShare) {
  const [choice, across, down] = [role(0), role(1), role(2)];
  /** @param {Point} point */
  const value = (point) => point.figures[key] ?? NaN;
  /** @type {Map<string, Point[]>} */
  const contests = new Map();
  for (const point of points.filter((each) => each.usable && each.figures[key] !== null)) {
    const cell = JSON.stringify([across.of(point), down.of(point)]);
    contests.set(cell, [...contests.get(cell) ?? [], point]);
  }
  const cells = [...contests.values()].map((competitors) => {
    const [first, second = first] = competitors.sort((a, b) => (value(a) - value(b)) * (moreIsBetter ? -1 : 1));
    /** @param {Point} other */
    const leadOver = (other) => Math.max(value(first), value(other)) / Math.min(value(first), value(other)) - 1 || 0;
    const leaders = competitors.filter((other) => leadOver(other) <= tieShare + spread(first, other, key))
      .sort((a, b) => Number(a.figures.cost_usd) - Number(b.figures.cost_usd));
    const winner = leaders.length > 1 ? tied : choice.of(first);
    return {
      x: across.of(first),
      y: down.of(first),
      winner,
      label: leaders.length > 1 || second === first ? leaders.map(choice.of).join("\n= ") : `${winner}\nby ${percent(leadOver(second))}`,
      tip: [...new Set([...leaders, ...competitors])].map((point) => `${choice.of(point)}: ${format(value(point))}`).join("\n"),
    };
  });

  const { legend, scale } = categories(choice.values);
  legend.push({ label: tied, colour: "var(--line)" });
  const marginLeft = Math.min(width / 3, 24 + labelWidth(down.values));
  const lines = cells.reduce((most, { label }) => Math.max(most, label.split("\n").length), 2);
  const rowHeight = Math.max(16, Math.min(20 + 14 * lines, 640 / down.values.length));
  const hasRoom = rowHeight > 6 + 14 * lines && (width - marginLeft - 24) / across.values.length > Math.max(56, 14 + labelWidth(choice.values));
  const picture = plot({
    width,
    marginLeft,
    height: 70 + rowHeight * down.values.length,
    x: { type: "band", label: across.name, domain: across.values, ticks: thinned(across.values, width - marginLeft), padding: 0.04 },
    y: { type: "band", label: down.name, labelAnchor: "top", domain: down.values, padding: 0.06, tickSize: 0 },
    color: { domain: [...scale.domain, tied], range: [...scale.range, "var(--line)"] },
    marks: [
      Plot.cell(cells, { x: "x", y: "y", fill: "winner", fillOpacity: hasRoom ? 0.5 : 1, rx: 3, title: "tip", tip: true }),
      hasRoom ? Plot.text(cells, { x: "x", y: "y", text: "label" }) : null,
    ],
  });
  return { picture, legend: legend.filter(({ label }) => cells.some(({ winner }) => winner === label)) };
}

/**
 * @param {HTMLElement} main
 * @param {Data} data
 */
export function draw(main, data) {
  const { axes, choice } = data;
  const points = pointsOf(data);
  const metrics = metricsOf(points);
  const gaps = points.every((point) => point.usable) ? "" : " Points that were refused or do not fit in memory are left out.";
  const others = [...axes.keys()].filter((axis) => axis !== choice).sort((a, b) => axes[b].values.length - axes[a].values.length);

  /** @type {(title: string, note: string, roles: string[], order: number[], drawing: typeof winners) => void} */
  const add = (title, note, roles, order, drawing) => {
    let metric = metrics[0];
    const cut = view(axes, roles, order, () => redraw());
    const measure = picker("Measure", metrics.map((each) => each.title), (index) => {
      metric = metrics[index];
      redraw();
    });
    const shown = () => points.filter(cut.shows);
    const { element, redraw } = chart({
      title,
      note: `${note}${gaps}${fixedNote(data)}`.trim(),
      controls: [measure, cut.controls],
      draw: (width) => ({ ...drawing(shown(), metric, cut.role, width, data.tie_share), remark: metric.key.endsWith("_usd") ? priceNote(points) : "" }),
    });
    main.append(element);
  };

  if (metrics.length > 0) {
    add("Curves", points.some(({ figures }) => figures.p99_s) ? "A time is the median of its trials, and its bar spans them all." : "", ["Across", "A line for each"], [...others.slice(0, 1), choice, ...others.slice(1)], curves);
    if (axes.length > 1) add("What wins where", "The best choice, and its lead over the next. A lead within the spread of the trials is a tie, and those that tie are listed cheapest first.", ["Choice", "Across", "Down"], [choice, ...others], winners);
  }
  main.append(pointsCard("Every point", data, points));
}
