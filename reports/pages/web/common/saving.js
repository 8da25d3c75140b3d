// Saves a drawing as a file that looks the same away from the page.
import { html, svg } from "collsim/common/dom.js";
import { button } from "collsim/common/widgets.js";

/** @import { LegendEntry } from "collsim/common/colours.js" */
/** @typedef {{picture: SVGSVGElement, title: string, caption: string[], warnings?: string[], legend?: LegendEntry[]}} Figure */

const painted = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray",
  "stroke-linecap", "stroke-linejoin",
  "opacity", "font-family", "font-size", "font-weight", "text-anchor", "dominant-baseline", "visibility"];
const lineHeight = 20;
const margin = 8;
const letterWidth = 7;
const leastWidth = 480;

/**
 * @param {Blob} contents
 * @param {string} name
 */
export function download(contents, name) {
  const url = URL.createObjectURL(contents);
  html("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/**
 * @param {string[]} paragraphs
 * @param {number} width
 */
const wrapped = (paragraphs, width) =>
  paragraphs.flatMap((text) => text.match(new RegExp(`\\S.{0,${Math.floor(width / letterWidth)}}(?= |$)|\\S+`, "g")) ?? []);

/**
 * @param {LegendEntry[]} legend
 * @param {number} width
 * @param {number} y of the first
 */
function legendRows(legend, width, y) {
  let x = margin;
  const marks = legend.flatMap(({ label, colour, glyph }) => {
    const length = 30 + letterWidth * label.length;
    if (x > margin && x + length > width) [x, y] = [margin, y + lineHeight];
    x += length;
    const mark = glyph
      ? svg("text", { x: x - length, y, fill: colour, "font-size": 12 }, glyph)
      : svg("rect", { x: x - length, y: y - 10, width: 10, height: 10, fill: colour });
    return [mark, svg("text", { x: x - length + 15, y, fill: "currentColor", "font-size": 12 }, label)];
  });
  return { marks, bottom: y + 6 };
}

/**
 * The picture under its title, caption and legend, with the page's styles written into it.
 * @param {Figure} figure
 */
function standalone({ picture, title, caption, warnings, legend = [] }) {
  const own = picture.getBoundingClientRect();
  const width = Math.max(own.width, leastWidth) + 2 * margin;
  const [subject, ...pageWarnings] = [...document.querySelectorAll("h1, .findings .warning")].map((each) => each.textContent);
  const lines = wrapped([subject, ...caption, ...warnings ?? pageWarnings], width - 2 * margin);
  const { marks, bottom } = legendRows(legend, width, (lines.length + 2) * lineHeight);
  const copy = /** @type {SVGSVGElement} */ (picture.cloneNode(true));
  const place = { x: margin, y: bottom, width: own.width, height: own.height };
  for (const [name, value] of Object.entries(place)) copy.setAttribute(name, `${value}`);
  const height = bottom + own.height + margin;
  const whole = svg("svg", { width, height, viewBox: `0 0 ${width} ${height}` },
    svg("rect", { width, height, fill: "var(--card)" }),
    svg("text", { x: margin, y: lineHeight, fill: "currentColor", "font-weight": 600 }, title),
    ...lines.map((line, index) => svg("text", { x: margin, y: (index + 2) * lineHeight, fill: "var(--muted)", "font-size": 12 }, line)),
    ...marks, copy);

  // Styles are computed only for what is in the page.
  picture.after(whole);
  const elements = [...whole.querySelectorAll("*")];
  const styles = elements.map((element) => {
    const computed = getComputedStyle(element);
    return painted.map((name) => `${name}:${computed.getPropertyValue(name)}`).join(";");
  });
  whole.remove();
  elements.forEach((element, index) =>
    element.setAttribute("style", `${element.getAttribute("style") ?? ""};${styles[index]}`));
  return { width, height, file: new Blob([new XMLSerializer().serializeToString(whole)], { type: "image/svg+xml" }) };
}

/** @param {string} title */
const fileName = (title) => title.toLowerCase().replace(/[^a-z0-9]+/g, "-");

/** @param {Figure} figure */
const saveSvg = (figure) => download(standalone(figure).file, `${fileName(figure.title)}.svg`);

/** @param {Figure} figure */
const savePng = async (figure) => {
  const { width, height, file } = standalone(figure);
  const image = html("img", { src: URL.createObjectURL(file) });
  await image.decode();
  const canvas = html("canvas", { width: Math.round(2 * width), height: Math.round(2 * height) });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  canvas.toBlob((png) => png && download(png, `${fileName(figure.title)}.png`));
};

/** @param {() => Figure} current what is on show */
export function savingButtons(current) {
  return html("div", { class: "saving" }, ...Object.entries({ SVG: saveSvg, PNG: savePng }).map(([format, save]) =>
    button(format, () => save(current()))));
}
