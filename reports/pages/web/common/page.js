// Opens every page: its findings, what its own script draws, and what reproduces it.
import { html } from "collsim/common/dom.js";
import { download } from "collsim/common/saving.js";
import { button } from "collsim/common/widgets.js";
import { draw } from "entry";

/** @param {string} selector */
const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @typedef {{severity: "error" | "warning" | "result", text: string, where: string | null, hint: string | null}} Finding */
/**
 * @type {{title: string, findings: Finding[], command: string, scenario: string, seed: string,
 *   version: string, data: unknown}}
 */
const { title, findings, command, scenario, seed, version, data } = JSON.parse(part("#contents").textContent);

/** @param {Finding} finding */
const told = ({ severity, text, where, hint }) => [
  severity !== "result" && html("strong", {}, severity === "error" ? "Error: " : "Warning: "),
  where && `${where}: `, text, hint && html("span", { class: "note" }, ` (${hint})`)];

document.title = `${title} · collsim`;
const headline = findings.find(({ severity }) => severity !== "warning");
part("header").append(
  html("h1", {}, title),
  html("p", { class: "finding" }, ...(headline ? told(headline) : [])),
  html("ul", { class: "findings" }, ...findings.filter((finding) => finding !== headline)
    .map((finding) => html("li", { class: finding.severity }, ...told(finding)))));
part("footer").append(html("details", {},
  html("summary", {}, `Reproduce this page: collsim ${version}, seed ${seed}`),
  html("pre", {}, command),
  scenario && button("Save scenario.yaml", () => download(new Blob([scenario]), "scenario.yaml")),
  scenario && html("pre", { id: "scenario" }, scenario)));
draw(part("main"), data);
document.body.dataset.drawn = "true";
