// Runs collsim, and opens its pages in headless Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

/** Text that would break out of a page that did not keep it as text. */
export const hostile = "</script><b>x";

const folder = mkdtempSync(path.join(tmpdir(), "collsim-pages-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** The path of a file in the test's own folder, which is written if there is `text`. */
export function scratch(name, text) {
  if (text !== undefined) writeFileSync(path.join(folder, name), text);
  return path.join(folder, name);
}

/** What the program in $COLLSIM prints. */
export function collsim(...words) {
  return execFileSync(process.env.COLLSIM, words, { encoding: "utf8", maxBuffer: 2 ** 28, stdio: "pipe" });
}

/** The program in the environment's `variable`, or the first of `names` on the PATH. */
export function programPath(variable, names) {
  const onPath = process.env.PATH.split(path.delimiter).flatMap((directory) => names.map((name) => path.join(directory, name)));
  return process.env[variable] ?? onPath.find(existsSync) ?? assert.fail(`no ${names[0]} on PATH; set ${variable}`);
}

export const launchChromium = () => chromium.launch({
  executablePath: programPath("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]), args: ["--disable-gpu"] });

/** Charts draw on the frame after they get their width. */
export const settled = (page) => page.evaluate(async () => {
  for (let frame = 0; frame < 3; ++frame) await new Promise(requestAnimationFrame);
});

async function expectWellLaidOut(page) {
  await settled(page);
  assert.equal(await page.locator(".drawing:empty:visible").count(), 0, "a chart is empty");
  assert.equal(await page.locator("b").count(), 0, "text became markup");
  assert.doesNotMatch(await page.locator("main").innerText(), /NaN|undefined|\[object/);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page is too wide");
}

/**
 * Opens a page and hands it to `use`. Fails on a console error, on any request but for the page
 * itself, and on a layout that does not fit, wide and light or narrow and dark.
 */
export async function withPage(file, use) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
    page.setDefaultTimeout(60_000);
    const url = pathToFileURL(file).href;
    const faults = [];
    page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => request.url() === url || /^(data|blob):/.test(request.url())
      || faults.push(`requested ${request.url()}`));
    await page.goto(url);
    assert.deepEqual(faults, []);
    await page.waitForSelector("body[data-drawn]");
    await expectWellLaidOut(page);
    await use(page);
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize({ width: 380, height: 800 });
    await expectWellLaidOut(page);
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

/** The bytes that clicking `control` downloads. */
export async function downloaded(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFileSync(await download.path());
}

/** The card with this title. */
export const cardOf = (page, title) =>
  page.locator(".card", { has: page.getByRole("heading", { name: title, exact: true }) });
