// A table that sorts by any column, and filters by words once it is long.
import { html } from "collsim/common/dom.js";
import { count } from "collsim/common/format.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string | null | undefined} value by which it sorts
 * @property {(value: number) => string} [format] of a number
 * @property {(row: Row) => string} [text] in place of its value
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
 * Columns with no value are left out.
 * @template Row
 * @param {Column<Row>[]} allColumns
 * @param {Row[]} rows
 */
export function table(allColumns, rows) {
  const columns = allColumns.filter((column) => rows.some((row) => cellText(column, row) !== ""));
  const styles = columns.map(({ value }) => ({ class: rows.some((row) => typeof value(row) === "number") ? "number" : "" }));
  const lines = rows.map((row) => ({ row, cells: columns.map((column) => cellText(column, row)) }));
  const search = html("input", { type: "search", placeholder: "Filter", "aria-label": "Filter" });
  const tally = html("span", { class: "note" });
  const body = html("tbody");

  const fill = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const kept = lines.filter(({ cells }) => words.every((word) => cells.join("\n").toLowerCase().includes(word)));
    const shown = kept.slice(0, mostRowsShown);
    tally.textContent = `${count(shown.length)} of ${count(lines.length)} rows`;
    body.replaceChildren(...shown.map(({ cells }) =>
      html("tr", {}, ...cells.map((text, index) => html("td", styles[index], text)))));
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
  search.addEventListener("input", fill);
  fill();

  return html("div", {},
    rows.length >= fewestRowsFiltered && html("div", { class: "controls" }, search, tally),
    html("div", { class: "scroller" }, html("table", {}, html("thead", {}, html("tr", {}, ...heads)), body)));
}
