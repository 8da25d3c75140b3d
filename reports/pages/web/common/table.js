// A table that sorts by any column, and filters by column once it is long.
import { html } from "collsim/common/dom.js";
import { count } from "collsim/common/format.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string | null | undefined} value by which it sorts
 * @property {(value: number) => string} [format] of a number
 * @property {(row: Row) => string} [text] in place of its value
 * @property {boolean} [wraps] as sentences do
 */

const mostRowsShown = 500;
const fewestRowsFiltered = 8;

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {Row} row
 */
function cellText({ value, format = count, text }, row) {
  if (text) return text(row);
  const shown = value(row);
  return typeof shown === "number" ? format(shown) : (shown ?? "");
}

/** @type {(a: number | string, b: number | string) => number} */
const compare = (a, b) =>
  typeof a === "number" && typeof b === "number" ? a - b : `${a}`.localeCompare(`${b}`, "en", { numeric: true });

/**
 * Keeps the cells that hold what was typed. A number keeps those that are just so, if any are: 4 is not 64.
 * @param {string} typed
 * @param {string[]} cells
 * @returns {(cell: string) => boolean}
 */
function filterFor(typed, cells) {
  const wanted = typed.trim().toLowerCase();
  if (wanted === "") return () => true;
  /** @param {string} cell */
  const isExact = (cell) => cell.toLowerCase() === wanted;
  return /^\d/.test(wanted) && cells.some(isExact) ? isExact : (cell) => cell.toLowerCase().includes(wanted);
}

/**
 * Columns with no value are left out.
 * @template Row
 * @param {Column<Row>[]} allColumns
 * @param {Row[]} rows
 * @param {(row: Row) => boolean} [isMarked]
 * @param {Map<string, string>} [typed] the filters by title, for a table that is made anew
 */
export function table(allColumns, rows, isMarked = () => false, typed = new Map()) {
  const columns = allColumns.filter((column) => rows.some((row) => cellText(column, row) !== ""));
  const styles = columns.map(({ value, wraps }) => ({ class: rows.some((row) => typeof value(row) === "number") ? "number" : (wraps && "prose") || "" }));
  const lines = rows.map((row) => ({ row, cells: columns.map((column) => cellText(column, row)) }));
  const searches = columns.map(({ title }) => html("input", { type: "search", placeholder: "Filter", value: typed.get(title) ?? "", "aria-label": `Filter ${title}` }));
  const tally = html("span", { class: "note" });
  const body = html("tbody");

  const fill = () => {
    searches.forEach(({ value }, index) => typed.set(columns[index].title, value));
    const filters = searches.map(({ value }, index) => filterFor(value, lines.map(({ cells }) => cells[index])));
    const kept = lines.filter(({ cells }) => filters.every((keeps, index) => keeps(cells[index])));
    const shown = kept.slice(0, mostRowsShown);
    tally.textContent = `${count(shown.length)} of ${count(lines.length)} rows`;
    body.replaceChildren(...shown.map(({ row, cells }) =>
      html("tr", isMarked(row) ? { class: "marked" } : {}, ...cells.map((text, index) => html("td", styles[index], text)))));
  };

  const heads = columns.map(({ title }, index) => html("th", styles[index], html("button", { type: "button" }, title)));
  heads.forEach((head, index) => head.addEventListener("click", () => {
    const sign = head.ariaSort === "ascending" ? -1 : 1;
    for (const other of heads) other.ariaSort = null;
    head.ariaSort = sign > 0 ? "ascending" : "descending";
    lines.sort((first, second) => {
      const [a, b] = [first, second].map(({ row }) => columns[index].value(row) ?? null);
      return a === null || b === null ? Number(a === null) - Number(b === null) : sign * compare(a, b);
    });
    fill();
  }));
  for (const search of searches) search.addEventListener("input", fill);
  fill();

  const isLong = rows.length >= fewestRowsFiltered;
  const head = html("thead", {}, html("tr", {}, ...heads), isLong && html("tr", {}, ...searches.map((search) => html("td", {}, search))));
  return html("div", {}, html("div", { class: "scroller" }, html("table", {}, head, body)), isLong && tally);
}
