import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { cardOf, collsim, downloaded, hostile, scratch, settled, withPage } from "./support.js";

const pod = `
cluster:
  nodes: 2
  node: dgx-h100
  network: {type: rail_optimized, bandwidth: 400 Gb/s}
  routing: adaptive
collective: {op: all_reduce, size: 1 MiB}
`;

// A ring of four sends 6 quarters of the size, and naive sends 3 whole sizes into the root and 3
// out of it. Each of the ring's 6 steps pays the latency, and naive pays it twice.
const plain = `
cluster:
  nodes: 4
  network: {type: single_switch, bandwidth: 1 GB/s, latency: 1 us}
collective: {op: all_reduce, algorithm: ring, size: 4 MB}
`;

function report(command, scenario, ...flags) {
  const page = scratch(`${command}.html`);
  const printed = collsim(command, scratch("scenario.yaml", scenario), ...flags, "--json", "--report", page);
  return { page, result: JSON.parse(printed) };
}

const column = (card, index) => card.locator(`tbody td:nth-child(${index})`).allTextContents();
const finding = (page) => page.locator(".finding").textContent();

test("bench draws a point for each size, and its charts save", async () => {
  const { page: file } = report("bench", pod, "-b", "1K", "-e", "1G", "-f", "4");
  await withPage(file, async (page) => {
    const card = cardOf(page, "Bus bandwidth by size");
    assert.equal(await card.locator("circle").count(), 11);
    const svg = (await downloaded(page, card.getByRole("button", { name: "SVG" }))).toString();
    assert.match(svg, /^<svg xmlns=.*Bus bandwidth by size.*GB\/s/s);
    assert.match(svg, /fill:rgb\(0, 114, 178\)/);
    const png = await downloaded(page, card.getByRole("button", { name: "PNG" }));
    assert.equal(png.subarray(1, 4).toString(), "PNG");
  });
});

test("bench and calibrate set a log's points beside the prediction", async () => {
  const slowed = ["--set", "cluster.network.bandwidth=100 Gb/s"];
  const log = scratch("<b>.log", collsim("bench", scratch("pod.yaml", pod), ...slowed, "-b", "1M", "-e", "2G", "-f", "2"));
  await withPage(report("bench", pod, "--against", log).page, async (page) => {
    assert.match(await finding(page), /look for a slow or unused link/);
    assert.equal(await cardOf(page, "Time by size").locator("[aria-label=dot] path").count(), 12);
  });
  await withPage(report("calibrate", pod, log).page, async (page) => {
    const [before, after] = (await finding(page)).match(/[\d.]+(?=%)/g).map(Number);
    assert.ok(after < before);
    assert.ok((await column(cardOf(page, "Parameters"), 3)).includes("fitted"));
  });
});

test("a sweep shows what wins where, sorts and filters, and reproduces itself", async () => {
  const swept = `${plain}sweep:
  collective.size: [16 B, 4 MB, 8 MB, 16 MB]
  collective.algorithm: {named: {ring: ring, "${hostile}": naive}}`;
  const { page: file } = report("sweep", swept);
  const original = readFileSync(file, "utf8");
  await withPage(file, async (page) => {
    assert.equal(await finding(page), "Of 4 cases, choose algorithm = ring in 3; algorithm = </script><b>x in 1.");
    const map = cardOf(page, "What wins where");
    assert.deepEqual(await map.locator("[aria-label=text] tspan:first-child").allTextContents(), [hostile, "ring", "ring", "ring"]);
    await cardOf(page, "Curves").getByLabel("Across").selectOption("algorithm");
    await settled(page);
    assert.equal(await cardOf(page, "Curves").locator(".swatch").count(), 4);

    const points = cardOf(page, "Every point");
    await points.getByLabel("Filter size").fill("16 MB");
    assert.deepEqual(await column(points, 1), ["16 MB", "16 MB"]);
    await points.getByLabel("Filter size").fill("MB");
    await points.getByLabel("Filter algorithm").fill("ring");
    await points.getByRole("button", { name: "Time", exact: true }).dblclick();
    assert.deepEqual(await column(points, 3), ["24 ms", "12 ms", "6.01 ms"]);
    assert.equal(readFileSync(report("sweep", await page.locator("#scenario").textContent()).page, "utf8"), original);
  });
});

test("a sweep with nothing to choose between names no winner", () => {
  const pageOf = (sweep) => readFileSync(report("sweep", `${plain}sweep: {${sweep}}`).page, "utf8");
  // The switch cannot reduce, so sharp is refused. Without noise the seed changes nothing.
  assert.ok(pageOf("collective.algorithm: [ring, sharp]").includes("Only algorithm = ring can be used, at 6.012 ms."));
  assert.ok(pageOf("seed: [1, 2]").includes("The results run from 6.012 ms"));
  assert.ok(pageOf("collective.size: [16 B, 4 MB], collective.algorithm: [ring, naive]").includes("Of 2 cases, choose algorithm"));
});

test("a plan marks the cheapest design that is fast enough", async () => {
  const planned = `${plain}sweep: {cluster.network.bandwidth: [1 GB/s, 2 GB/s, 4 GB/s]}\nplan: {time_below: 4 ms}`;
  await withPage(report("plan", planned).page, async (page) => {
    assert.match(await finding(page), /Buy bandwidth = 2 GB\/s: .* takes 3\.012 ms/);
    // The costs agree in their first three digits.
    const costs = await page.locator("[aria-label='x-axis tick label'] text").allTextContents();
    assert.ok(costs.length > 2);
    assert.deepEqual(costs, [...new Set(costs)]);
    assert.equal(await page.locator("svg").getByText("chosen", { exact: true }).count(), 1);
    assert.ok((await column(cardOf(page, "The chosen design's bill"), 1)).includes("nic"));
    const designs = await cardOf(page, "Every design").locator("tbody tr").allTextContents();
    assert.match(designs[0], /chosen/);
    assert.equal(designs.filter((row) => /breaks time_below/.test(row)).length, 1);
  });
});

test("a campaign's plan shows its goal, the p90, where the days go and the goodput", async () => {
  const study = `${plain}campaign: {steps: 100M, mtbf: {node: 4 days}, restart: 10 min, checkpoint: {cost: 1 min}}
sweep: {cluster.nodes: [2, 4, 8]}\nplan: {minimize: run_cost, finish_within: 30 days, confidence: 90%}`;
  await withPage(report("plan", study).page, async (page) => {
    assert.match(await cardOf(page, "Cost against time").textContent(), /The goal: .*30 days.*up to the p90/s);
    assert.match(await page.locator("main").textContent(), /Where the days go.*Goodput against scale/s);
    assert.match(await page.locator("tr.marked").textContent(), /^chosen, Pareto2/);
  });
});

test("filters find any part of a cell and outlive a new column, and equal lines both show", async () => {
  const study = `${pod}sweep: {cluster.node: [dgx-h100, dgx-h200], collective.size: [1 MiB, 2 MiB, 4 MiB, 8 MiB]}`;
  await withPage(report("sweep", study).page, async (page) => {
    const card = cardOf(page, "Every point");
    await card.getByLabel("Filter node").fill("h100");
    await card.getByLabel("Add a column").selectOption({ index: 1 });
    assert.equal(await card.locator("tbody tr").count(), 4);
    const curves = cardOf(page, "Curves");
    await curves.getByLabel("Measure").selectOption("Network cost");
    const widths = await curves.locator("[aria-label=line] path").evaluateAll((lines) => lines.map((line) => Number(line.getAttribute("stroke-width"))));
    assert.ok(widths[0] > widths[1]);
    assert.match((await downloaded(page, curves.getByRole("button", { name: "SVG" }))).toString(), /illustrative/);
  });
});

test("a saved chart carries no other table's warning", async () => {
  const healthy = collsim("bench", scratch("pod.yaml", pod), "-b", "1M", "-e", "4M", "-f", "2");
  const log = scratch("joined.log", `${healthy}NCCL_P2P_DISABLE=1 ./all_reduce_perf\n${healthy}`);
  await withPage(report("bench", pod, "--against", log).page, async (page) => {
    for (const index of [0, 1]) {
      await page.getByLabel("Table", { exact: true }).selectOption({ index });
      const saved = await downloaded(page, cardOf(page, "Time by size").getByRole("button", { name: "SVG" }));
      assert.equal(saved.includes("NCCL_P2P_DISABLE"), index === 1);
    }
  });
});
