import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { test } from "node:test";

import { cardOf, collsim, downloaded, hostile, scratch, withPage } from "./support.js";

const drawn = `
cluster:
  gpus: ["${hostile}", "g[1-3]"]
  switches: [leaf]
  links:
    - {between: ["${hostile}", leaf], bandwidth: 1 GB/s}
    - {between: ["g[1-3]", leaf], bandwidth: 1 GB/s}
`;

const pod = (nodes, type = "rail_optimized") => `
cluster:
  nodes: ${nodes}
  node: dgx-h100
  network: {type: ${type}, bandwidth: 400 Gb/s}
  routing: adaptive
library: ideal
`;

function report(command, scenario, ...flags) {
  const page = scratch(`${command}.html`);
  collsim(command, scratch("scenario.yaml", scenario), ...flags, "--report", page);
  assert.ok(statSync(page).size < 5e6);
  return page;
}

const finding = (page) => page.locator(".finding").textContent();
const labels = (page, title) => cardOf(page, title).locator("[aria-label=text] text")
  .evaluateAll((texts) => texts.map((text) => text.firstChild.textContent));

test("a collective's page blames the late rank, whose name stays text", async () => {
  // The ring sends 6 chunks of 1 MB, in 6 ms, once rank 0 has come.
  const late = `${drawn}collective: {op: all_reduce, algorithm: ring, size: 4 MB}\nfaults: [{rank: 0, delay: 2 ms}]`;
  await withPage(report("run", late), async (page) => {
    assert.equal(await finding(page), `The run takes 8 ms. Fix first: ${hostile}, rank 0 (joins late). That saves 2 ms, or 25%.`);
    assert.deepEqual(await labels(page, "Timeline"), [`✕ ${hostile}`, "g1", "g2", "g3"]);
    assert.deepEqual(await labels(page, "Critical path"), ["wire time: 6 ms, 75%", "late rank: 2 ms, 25%"]);
    const load = cardOf(page, "Load on the links");
    assert.equal(await load.locator(".part.faulty title").textContent(), `${hostile}: has a fault`);
    assert.match(await load.locator(".cables title").first().textContent(), /load up to 75%/);
    assert.match(await cardOf(page, "Data check").textContent(), /Passed/);
    assert.match((await downloaded(page, load.getByRole("button", { name: "SVG" }))).toString(), /&lt;\/script&gt;/);
  });
});

test("a small collective's page has the player", async () => {
  await withPage(report("run", `${drawn}collective: {op: all_reduce, algorithm: ring, size: 32 B}`), async (page) => {
    assert.ok(await cardOf(page, "Step by step").isVisible());
  });
});

test("flows have a row each, and trials a histogram", async () => {
  const flows = `${drawn}flows: [{from: g1, to: g2, size: 1 MB}, {from: g3, to: g2, size: 1 MB}]
faults: [{link: [g1, leaf], jitter: 1 ms}]\ntrials: 50`;
  await withPage(report("run", flows), async (page) => {
    assert.deepEqual(await labels(page, "Timeline"), ["✕ g1 → g2", "g3 → g2"]);
    assert.match(await cardOf(page, "Trials").textContent(), /Of 50 trials/);
    assert.equal(await page.locator(".cables.faulty").count(), 1);
  });
});

test("steps, jobs and training say where their time goes", async () => {
  const steps = `steps: [{name: "${hostile}", compute: 2 ms}, {collective: {op: all_reduce, algorithm: ring, size: 4 MB}}]`;
  await withPage(report("run", drawn + steps), async (page) => {
    assert.deepEqual(await labels(page, "Where the time goes"), ["all_reduce: 6 ms, 75%", `${hostile}: 2 ms, 25%`]);
  });
  const jobs = `jobs:
  - {name: first, nodes: 4, collective: {op: all_reduce, algorithm: ring, size: 1 MB}}
  - {name: second, nodes: 4, steps: [{name: think, compute: 1 ms}]}`;
  await withPage(report("run", pod(8, "dragonfly") + jobs), async (page) => {
    await page.getByLabel("Job", { exact: true }).selectOption("second");
    assert.deepEqual(await labels(page, "Where the time goes"), ["think: 1 ms, 100%"]);
  });
  const training = "training: {model: llama3-8b, sequence_length: 2048, global_batch: 8, parallelism: {tensor: 8, pipeline: 2}}";
  await withPage(report("run", pod(2, "torus") + training, "--check", "off"), async (page) => {
    assert.match(await page.locator(".tiles").textContent(), /Pipeline bubble/);
    assert.ok((await labels(page, "Where the time goes")).some((label) => label.startsWith("tensor")));
    assert.deepEqual(await labels(page, "Timeline"), ["stage 0", "stage 1"]);
    assert.match(await cardOf(page, "Timeline").textContent(), /computing backward.*critical path/s);
    assert.ok((await labels(page, "Critical path")).some((label) => label.startsWith("compute")));
  });
});

test("16,384 GPUs fold, and the faulty NIC and late rank stay in sight", async () => {
  const large = `${pod(2048)}collective: {op: broadcast, algorithm: tree, size: 1 MB}
faults: [{nic: node777.nic2, bandwidth: 10%}, {rank: 9001, delay: 1 ms}]`;
  await withPage(report("run", large, "--check", "off"), async (page) => {
    assert.ok(await page.locator(".part").count() < 120);
    // Rank 9,001 is 8 × 1,125 + 1.
    assert.deepEqual((await page.locator(".part.faulty title").allTextContents()).map((text) => text.split(":")[0]), ["node777", "node1125"]);
    assert.match(await page.locator(".cables.faulty title").textContent(), /^node777 – leaf\d+\n1 × 50 GB\/s/);
    assert.deepEqual((await labels(page, "Timeline")).filter((label) => label.startsWith("✕")), ["✕ node777.gpu2", "✕ node1125.gpu1"]);
  });
});

test("topology draws the tiers, small and large, with the cables and the bill", async () => {
  await withPage(report("topology", drawn), async (page) => {
    assert.equal(await finding(page), "It takes 1 network switch and 4 cables to join 4 GPUs, half of which can send 2 GB/s to the rest.");
    assert.deepEqual(await page.locator(".part title").allTextContents(), [hostile, "g1", "g2", "g3", "leaf"]);
  });
  await withPage(report("topology", pod(2048)), async (page) => {
    assert.equal(await page.locator(".part").count(), 5 * 16);
    assert.match(await cardOf(page, "Cables").textContent(), /gpu and leafnetwork50 GB\/s16,384/);
    assert.match(await cardOf(page, "Bill").textContent(), /nic/);
  });
});

test("topology lists the leaves that are short of uplinks", async () => {
  const link = (a, b, cables) => `{between: [${a}, ${b}], bandwidth: 1 GB/s, cables: ${cables}}`;
  const links = [link("a", "l0", 1), link("b", "l1", 1), link("l0", "top", 3), link("l1", "top", 2)];
  const file = scratch("short.html");
  collsim("topology", scratch("short.yaml", `cluster: {gpus: [a, b], switches: [l0, l1, top], links: [${links}]}`), "--report", file);
  await withPage(file, async (page) => {
    assert.match(await cardOf(page, "1 of 2 leaves is short of uplinks").textContent(), /l12, not 3/);
  });
});

test("a run that sends nothing has no scale of load, and blames nothing", async () => {
  const file = scratch("idle.html");
  collsim("run", scratch("idle.yaml", "cluster: {gpus: [a]}\ncollective: {op: all_reduce, size: 16 B}"), "--report", file);
  await withPage(file, async (page) => {
    assert.equal(await cardOf(page, "Load on the links").locator(".legend").textContent(), "idle");
    assert.equal(await cardOf(page, "Blame").count(), 0);
  });
});

test("a box too small for its name shows the name's own number", async () => {
  const hosts = `
cluster:
  gpus: ["worker[101-130]"]
  switches: [leaf]
  links: [{between: ["worker[101-130]", leaf], bandwidth: 1 GB/s}]`;
  collsim("topology", scratch("hosts.yaml", hosts), "--report", scratch("hosts.html"));
  await withPage(scratch("hosts.html"), async (page) => {
    const labels = await page.locator(".drawing text").allTextContents();
    assert.ok(labels.includes("101") && labels.includes("130") && !labels.includes("0"), `${labels}`);
  });
});

test("a page tells its iterations, names a slow NIC with its rate, and says why it has no player", async () => {
  const repeated = `${pod(2)}collective: {op: all_reduce, algorithm: ring, size: 16 MB, iterations: 3}
faults: [{nic: node1.nic7, bandwidth: 50%}]`;
  await withPage(report("run", repeated), async (page) => {
    assert.match(await finding(page), /^An iteration takes .* 99th percentile; all 3 take .* Fix first: NIC node1\.nic7/);
    assert.match(await page.locator("h1").textContent(), /rail_optimized/);
    assert.match(await page.locator(".cables.faulty title").textContent(), /25 GB\/s/);
    assert.match(await cardOf(page, "Step by step").textContent(), /256/);
  });
});

test("faults that mask each other are all named", async () => {
  const two = `${drawn}collective: {op: all_reduce, algorithm: ring, size: 4 MB}\nfaults: [{rank: 1, delay: 2 ms}, {rank: 2, delay: 2 ms}]`;
  await withPage(report("run", two), async (page) => {
    assert.match(await finding(page), /Faults mask each other: g1.* and g2.*saves 2 ms/);
  });
});

test("a recorded job has a heat map, its cost by step and two timelines", async () => {
  const job = `${pod(2)}training: {model: {preset: llama3-8b, layers: 4}, sequence_length: 2048, global_batch: 32, parallelism: {pipeline: 2}}
faults: [{rank: 11, slowdown: 2}]`;
  collsim("run", scratch("job.yaml", job), "--check", "off", "--ops", scratch("ops.csv"));
  collsim("replay", scratch("ops.csv"), "--report", scratch("replay.html"));
  await withPage(scratch("replay.html"), async (page) => {
    assert.match(await finding(page), /^A slow GPU: rank 11 /);
    assert.equal(await cardOf(page, "Slowdown by worker").locator("[aria-label=cell] rect").count(), 16);
    assert.ok(await cardOf(page, "Cost by step").isVisible());
    assert.ok(await cardOf(page, "Step 0, as recorded and without stragglers").isVisible());
  });
});

test("the heat map colours only the headline's suspect, within a tensor group too", async () => {
  const job = `${pod(2)}training: {model: {preset: llama3-8b, layers: 4}, sequence_length: 2048, global_batch: 16, parallelism: {pipeline: 2, tensor: 4}}
faults: [{rank: 5, slowdown: 2}]`;
  collsim("run", scratch("job.yaml", job), "--check", "off", "--ops", scratch("ops.csv"));
  const rows = readFileSync(scratch("ops.csv"), "utf8").split("\n");
  const rank = rows[0].split(",").indexOf("rank");
  for (const kept of [rows, rows.filter((row) => row.split(",")[rank] !== "10")]) {
    collsim("replay", scratch("some.csv", kept.join("\n")), "--report", scratch("replay.html"));
    await withPage(scratch("replay.html"), async (page) => {
      assert.match(await finding(page), /rank 5 /);
      const named = await cardOf(page, "Slowdown by worker").locator("[aria-label=text] text").allTextContents();
      assert.deepEqual(named.map((text) => text.split(":")[0]), ["rank 5"]);
      assert.match(await cardOf(page, "Suspects").textContent(), /rank 5/);
    });
  }
});

test("the heat map colours a stage that the headline names, and the suspects' costs are in view", async () => {
  const job = `${pod(1)}training: {model: {preset: llama3-8b, layers: 8}, stage_layers: [2, 6], sequence_length: 2048, global_batch: 32, parallelism: {pipeline: 2}}`;
  collsim("run", scratch("job.yaml", job), "--check", "off", "--ops", scratch("ops.csv"));
  collsim("replay", scratch("ops.csv"), "--report", scratch("replay.html"));
  await withPage(scratch("replay.html"), async (page) => {
    assert.match(await finding(page), /stage 1/);
    const named = await cardOf(page, "Slowdown by worker").locator("[aria-label=text] text").allTextContents();
    assert.deepEqual(named.map((text) => text.split(":")[0]).sort(), ["rank 4", "rank 5", "rank 6", "rank 7"]);
    assert.ok(await cardOf(page, "Suspects").locator(".scroller").evaluate((box) => box.scrollWidth <= box.clientWidth));
  });
});

test("a fault that outlasts the run counts in a link's load, and each PCIe link is named", async () => {
  const job = `${pod(2)}collective: {op: all_reduce, algorithm: ring, size: 1 GB}\n`;
  const busiest = (window) => JSON.parse(collsim("run", scratch("job.yaml", `${job}faults: [{nic: node0.nic0, bandwidth: 10%${window}}]`), "--json")).busiest_link;
  assert.deepEqual(busiest(", duration: 10 s"), busiest(""));
  await withPage(report("run", `${job}faults: [{pcie: [node0.gpu0, node1.gpu7], bandwidth: 10%}]`), async (page) => {
    assert.match(await page.locator("header").textContent(), /PCIe link of node0\.gpu0.*PCIe link of node1\.gpu7/);
  });
});

test("a passing fault's iteration is charted, and the timeline zooms", async () => {
  // An iteration takes 1.5 ms, and one of them 30 ms more.
  const job = `${drawn}collective: {op: all_reduce, algorithm: ring, size: 1 MB, iterations: 200}
faults: [{link: [g1, leaf], bandwidth: 0%, start: 150 ms, duration: 30 ms}]`;
  await withPage(report("run", job), async (page) => {
    assert.match(await page.locator(".tile", { hasText: "Worst iteration" }).textContent(), /31\.5 ms/);
    assert.equal(await cardOf(page, "Iterations").locator("[aria-label=rect] rect").count(), 200);
    const timeline = cardOf(page, "Timeline");
    await timeline.getByLabel("Zoom").selectOption("16×");
    await timeline.getByLabel("Part of the run").fill("0.5");
    assert.match(await timeline.locator("[aria-label='x-axis tick label']").textContent(), /^1[56]\d ms/);
  });
});

test("a fault on several parts names them, and a campaign leads with its own figures", async () => {
  const job = `${pod(2)}collective: {op: all_reduce, algorithm: ring, size: 1 GB}\nfaults: [{nic: [node0.nic0, node1.nic7], bandwidth: 10%}]`;
  await withPage(report("run", job), async (page) => {
    assert.match(await page.locator("header").textContent(), /NIC node0\.nic0.*NIC node1\.nic7/);
  });
  const campaign = `${pod(2).replace("library: ideal", "")}training: {model: {preset: llama3-8b, layers: 4}, sequence_length: 2048, global_batch: 16}
campaign: {tokens: 100B}`;
  await withPage(report("run", campaign), async (page) => {
    assert.deepEqual((await page.locator(".tile dt").allTextContents()).slice(0, 2), ["Time to train", "With the model's error"]);
  });
});

test("an irregular leaf is marked in the drawing, by its name", async () => {
  const uneven = `cluster:
  gpus: ["g[0-2]"]
  switches: [hall-a-left, hall-a-middle, hall-b-right, top]
  links:
${["hall-a-left", "hall-a-middle", "hall-b-right"].map((leaf, at) => `    - {between: [g${at}, ${leaf}], bandwidth: 1 GB/s}
    - {between: [${leaf}, top], bandwidth: 1 GB/s, cables: ${at === 1 ? 1 : 2}}`).join("\n")}`;
  await withPage(report("topology", uneven), async (page) => {
    assert.deepEqual(await page.locator(".part.faulty text").allTextContents(), ["hall-a-middle"]);
  });
});

test("switches with long names in one domain keep what tells them apart", async () => {
  const leaves = Array.from({ length: 12 }, (_, at) => `ib-leaf-r${at}-hall-a.dc1.example.com`);
  const cluster = `cluster:
  gpus: ["g[0-11]"]
  switches: [${leaves}, top]
  links:
${leaves.map((leaf, at) => `    - {between: [g${at}, ${leaf}], bandwidth: 1 GB/s}\n    - {between: [${leaf}, top], bandwidth: 1 GB/s}`).join("\n")}`;
  await withPage(report("topology", cluster), async (page) => {
    const labels = await page.locator(".part", { hasText: "ib-leaf" }).locator("text").allTextContents();
    assert.equal(new Set(labels).size, 12);
  });
});
