import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";

import puppeteer from "puppeteer-core";

import { collsim, programPath, scratch } from "./support.js";

/** Firefox makes an empty file at once, and puts the whole one in its place. */
async function whenSaved(name) {
  const file = scratch(name);
  for (let tries = 0; !existsSync(file) || statSync(file).size === 0; ++tries) {
    assert.ok(tries < 600, `${name} was not saved`);
    await setTimeout(100);
  }
  return readFileSync(file);
}

test("Firefox opens a report and the tour, and saves their pictures", async (context) => {
  collsim("run", "configs/examples/slow-nic.yaml", "--check", "off", "--report", scratch("run.html"));
  collsim("visualize", "-o", scratch("tour.html"));
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: programPath("FIREFOX", ["firefox-esr", "firefox"]),
    timeout: 120_000,
    extraPrefsFirefox: {
      "browser.download.folderList": 2,
      "browser.download.dir": path.dirname(scratch("run.html")),
      "browser.download.open_pdf_attachments_inline": false,
      "browser.download.viewableInternally.enabledTypes": "",
    },
  });
  context.after(() => browser.close());
  for (const [name, picture] of [["run.html", "load-on-the-links"], ["tour.html", "ring-start"]]) {
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto(pathToFileURL(scratch(name)).href);
    await page.waitForSelector("body[data-drawn] :is(.drawing, .scene) svg");
    for (const save of await page.$$(".saving button").then((all) => all.slice(0, 2))) await save.evaluate((button) => button.click());
    assert.match((await whenSaved(`${picture}.svg`)).toString(), /^<svg xmlns=.*<text/s);
    assert.equal((await whenSaved(`${picture}.png`)).subarray(1, 4).toString(), "PNG");
    assert.deepEqual(errors, []);
  }
});
