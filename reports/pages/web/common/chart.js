// A card with a drawing that follows the window's width, and can be saved.
import { afterResize, html } from "collsim/common/dom.js";
import { savingButtons } from "collsim/common/saving.js";
import { card, choicesIn } from "collsim/common/widgets.js";

/** @import { LegendEntry } from "collsim/common/colours.js" */
/** @typedef {{picture: SVGSVGElement, legend?: LegendEntry[], remark?: string}} Drawing the remark is saved with it */

/**
 * Plot's SVG, in the page's style. Give Plot no legend: it would not be saved with the picture.
 * @param {Plot.PlotOptions} options
 */
export function plot(options) {
  const style = { fontSize: "12px", fontFamily: "system-ui, sans-serif", background: "none" };
  const margins = { marginLeft: 68, marginRight: 24, marginTop: 28, marginBottom: 42 };
  return /** @type {SVGSVGElement} */ (Plot.plot({ height: 320, style, ...margins, ...options }));
}

/** @param {LegendEntry} entry */
const legendItem = ({ label, colour, glyph }) => html("span", {}, glyph
  ? html("span", { class: "glyph", style: `color: ${colour}` }, glyph)
  : html("span", { class: "swatch", style: `background: ${colour}` }), label);

/**
 * A scale for amounts: from zero, or by decades where they span several.
 * @param {number[]} amounts
 * @returns {Plot.ScaleOptions}
 */
export function amountScale(amounts) {
  const [least, most] = amounts.reduce(([low, high], each) => [Math.min(low, each), Math.max(high, each)], [Infinity, 0]);
  if (least <= 0 || most < 50 * least) return { zero: true, nice: true, grid: true, ticks: 5 };
  const [first, last] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))];
  const ticks = Array.from({ length: last - first + 1 }, (_, step) => 10 ** (first + step));
  return { type: "log", domain: [10 ** first, 10 ** last], grid: true, ticks };
}

/**
 * @param {{title: string, note?: string, controls?: Node[], warnings?: string[], draw: (width: number) => Drawing}} chart
 *   `warnings` are saved with it in place of the page's
 * @returns {{element: HTMLElement, redraw: () => void}}
 */
export function chart({ title, note = "", controls = [], warnings, draw }) {
  const key = html("div", { class: "legend" });
  const frame = html("div", { class: "drawing" });
  const bar = controls.length > 0 && html("div", { class: "controls" }, ...controls);
  const element = card(title, note, bar, key, frame);

  /** @type {Drawing} */
  let drawing;
  let width = 0;
  const redraw = () => {
    width = frame.clientWidth;
    if (width === 0) return;
    drawing = draw(width);
    drawing.picture.setAttribute("role", "img");
    drawing.picture.setAttribute("aria-label", title);
    key.replaceChildren(...(drawing.legend ?? []).map(legendItem));
    frame.replaceChildren(drawing.picture);
  };
  afterResize(frame, () => frame.clientWidth !== width && redraw());

  element.firstElementChild?.append(savingButtons(() => ({ ...drawing, title, warnings, caption: [choicesIn(element), note, drawing.remark ?? ""] })));
  return { element, redraw };
}
