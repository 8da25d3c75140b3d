// Opens every page: its finding, what its own script draws, and what reproduces it.
import { html } from "collsim/common/dom.js";
import { download } from "collsim/common/saving.js";
import { button } from "collsim/common/widgets.js";
import { draw } from "entry";

/** @param {string} selector */
const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/**
 * @type {{title: string, finding: string, command: string, scenario: string, seed: string,
 *   version: string, data: unknown}}
 */
const { title, finding, command, scenario, seed, version, data } = JSON.parse(part("#contents").textContent);

document.title = `${title} · collsim`;
part("header").append(html("h1", {}, title), html("p", { class: "finding" }, finding));
part("footer").append(html("details", {},
  html("summary", {}, `Reproduce this page: collsim ${version}, seed ${seed}`),
  html("pre", {}, command),
  scenario && button("Save scenario.yaml", () => download(new Blob([scenario]), "scenario.yaml")),
  scenario && html("pre", { id: "scenario" }, scenario)));
draw(part("main"), data);
document.body.dataset.drawn = "true";
