// The small parts that pages are made of.
import { html } from "collsim/common/dom.js";

/** @import { Child } from "collsim/common/dom.js" */

/**
 * @param {string} label
 * @param {() => void} onClick
 */
export function button(label, onClick) {
  const element = html("button", { type: "button" }, label);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * A labelled list to choose from. It is hidden while there is no choice.
 * @param {string} label
 * @param {string[]} options
 * @param {(index: number) => void} onChange
 * @param {number} [chosen]
 */
export function picker(label, options, onChange, chosen = 0) {
  const select = html("select", { "aria-label": label }, ...options.map((option) => html("option", {}, option)));
  select.selectedIndex = chosen;
  select.addEventListener("change", () => onChange(select.selectedIndex));
  const element = html("label", {}, `${label} `, select);
  element.hidden = options.length < 2;
  return element;
}

/**
 * Leaves the one in use where it is, since a new one would forget what is being typed.
 * @param {HTMLElement} holder
 * @param {HTMLElement[]} pickers as many each time
 */
export function replacePickers(holder, pickers) {
  pickers.forEach((fresh, place) => {
    const old = holder.children[place];
    if (!old) holder.append(fresh);
    else if (!old.contains(document.activeElement)) old.replaceWith(fresh);
  });
}

/**
 * "Measure: Time", for each picker on show.
 * @param {Element} holder
 */
export const choicesIn = (holder) => [...holder.querySelectorAll("select")]
  .filter((select) => !select.closest("[hidden]")).map((select) => `${select.getAttribute("aria-label")}: ${select.value}`).join(" · ");

/**
 * @param {string} title
 * @param {string} note
 * @param {...Child} children
 */
export function card(title, note, ...children) {
  return html("section", { class: "card" },
    html("div", { class: "card-head" }, html("h2", {}, title)),
    html("p", { class: "note" }, note),
    ...children);
}

/**
 * Headline figures.
 * @param {[label: string, value: string][]} figures
 */
export function tiles(figures) {
  return html("dl", { class: "tiles" }, ...figures.map(([label, value]) =>
    html("div", { class: "tile" }, html("dt", {}, label), html("dd", {}, value))));
}
