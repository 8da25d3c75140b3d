import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { cardOf, collsim, launchChromium, scratch, settled } from "./support.js";

const browser = await launchChromium();
after(() => browser.close());
const page = await browser.newPage();

const inOneLine = (text) => text.replaceAll(/\s+/g, " ");

const threeDigits = (value) => Number(value.toPrecision(3));
const rowsOf = (title) => cardOf(page, title).locator("tbody tr").evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

/** What the pictures single out is what the result and the terminal do. */
async function expectPicturesToAgree({ busiest_link: busiest, blame = [], best, iteration_times: iterations }, terminal) {
  await settled(page);
  if (busiest) {
    assert.equal(parseFloat(await page.locator(".tile", { hasText: "Busiest link" }).locator("dd").textContent()), threeDigits(100 * busiest.load));
    assert.ok(terminal.includes(`${(100 * busiest.load).toFixed(1)}% of its`));
    const loads = (await rowsOf("Faulty and busiest links")).map((cells) => parseFloat(cells.find((cell) => /^[\d.]+%$/.test(cell))));
    assert.equal(Math.max(...loads), threeDigits(100 * busiest.load));
  }
  const bars = await cardOf(page, "Blame").locator("[aria-label=text] title").allTextContents();
  blame.slice(0, bars.length).forEach(({ nic, node, rank, link = [], switch: whole }, at) => {
    const names = [nic, node, rank, whole, ...link.map((end) => end.split(".")[0])].filter((name) => name !== undefined);
    assert.ok(names.some((name) => bars[at].includes(name)), `${bars[at]} is not of ${names}`);
  });
  if (iterations) {
    const heights = await cardOf(page, "Iterations").locator("[aria-label=rect] rect").evaluateAll((rects) => rects.map((rect) => [rect.height.baseVal.value, rect.textContent]));
    const [, tallest] = heights.toSorted(([a], [b]) => b - a)[0];
    assert.equal(tallest.split(": ")[1], await page.locator(".tile", { hasText: "Worst" }).locator("dd").textContent());
  }
  if (best) {
    const [chosen] = await rowsOf("Every design");
    assert.match(chosen[0], /^chosen/);
    if (best.set["cluster.nodes"]) assert.match(chosen.join(" "), new RegExp(`\\b${best.set["cluster.nodes"]}\\b`));
  }
}

/** The terminal, the JSON and the page say the same. Gives the page's headline. */
async function expectOneListOfFindings(...words) {
  const file = scratch("findings.html");
  const run = (...more) => spawnSync(process.env.COLLSIM, [...words, "--report", file, ...more], { encoding: "utf8", maxBuffer: 2 ** 28 });
  const result = JSON.parse(run("--json").stdout);
  const { findings } = result;
  const { stdout, stderr } = run();
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector("body[data-drawn]");
  const shown = inOneLine(await page.locator("header").innerText());
  assert.ok(findings.length > 0);
  for (const { text, hint } of findings) {
    for (const part of [text, hint ?? ""]) assert.ok(shown.includes(inOneLine(part)), `the page lacks: ${part}`);
    assert.ok(inOneLine(stdout + stderr).includes(inOneLine(text.replace(/^Table \d+, .*?: /, ""))), `the terminal lacks: ${text}`);
  }
  for (const [, warning] of stderr.matchAll(/(?:warning|error): (.*)/g)) assert.ok(shown.includes(inOneLine(warning)), warning);
  await expectPicturesToAgree(result, stdout);
  return page.locator(".finding").textContent();
}

// The large studies run on a few of their points.
const fewerPoints = {
  "study-405b.yaml": ["cluster.nodes=576", "training.dtype=fp8", "cluster.network.oversubscription=1"],
  "study-fleet.yaml": ["fleet.duration=10 days", "cluster.network.oversubscription=4"],
  "study-llama.yaml": ["cluster.network.oversubscription=4"],
  "study-moe-fabric.yaml": ["cluster.network.oversubscription=4"],
};

for (const name of readdirSync("configs/examples").filter((each) => each.endsWith(".yaml"))) {
  test(`the page of ${name} holds each finding`, async () => {
    const file = path.join("configs/examples", name);
    const command = ["plan", "sweep"].find((key) => readFileSync(file, "utf8").includes(`\n${key}:`)) ?? "run";
    await expectOneListOfFindings(command, file, "--check", "off", ...(fewerPoints[name] ?? []).flatMap((change) => ["--set", change]));
  });
}

test("a fleet's page holds each finding, and its pictures", async () => {
  assert.match(await expectOneListOfFindings("run", "configs/examples/study-fleet.yaml", "--set", "fleet.duration=30 days"), /jobs wait/i);
  const pictures = ["Occupancy", "The queue", "Where the GPU-hours went", "Waits by job size"];
  for (const name of pictures) await page.getByRole("img", { name }).waitFor();
});

const pod = scratch("pod.yaml", "cluster: {nodes: 2, node: dgx-h100, network: {type: rail_optimized, bandwidth: 400 Gb/s}}");
const logOf = (...changes) => collsim("bench", pod, "-b", "1K", "-e", "1G", "-f", "8", ...changes.flatMap((change) => ["--set", change]));

// $LOGS names a folder of further logs.
for (const folder of ["tests/fuzz/inputs/nccl-log", process.env.LOGS].filter(Boolean)) {
  for (const name of readdirSync(folder)) {
    test(`the page of ${name} holds each finding`, async () => {
      await expectOneListOfFindings("bench", pod, "--against", path.join(folder, name));
    });
  }
}

test("a slow table heads the page, and its verdict follows the picker", async () => {
  const log = scratch("two.log", logOf() + logOf("cluster.network.bandwidth=100 Gb/s"));
  assert.match(await expectOneListOfFindings("bench", pod, "--against", log), /^Table 2, .* of the bandwidth/);
  assert.match(await page.locator(".verdict").textContent(), /of the bandwidth/);
  assert.match(await page.locator("thead").first().textContent(), /Measured bus bandwidth/);
  await page.getByLabel("Table", { exact: true }).selectOption({ index: 0 });
  assert.match(await page.locator(".verdict").textContent(), /performs as its hardware should/);
});

test("a design that does not fit in memory wins nothing", async () => {
  const study = scratch("memory.yaml", `cluster: {nodes: 4, node: dgx-h100, network: {type: single_switch, bandwidth: 400 Gb/s}}
training: {model: llama3-70b, sequence_length: 1024, global_batch: 64, flash_attention: true, parallelism: {tensor: 8}}
sweep: {training.parallelism.pipeline: [1, 4]}`);
  assert.match(await expectOneListOfFindings("sweep", study), /^Only pipeline = 4 can be used/);
});
