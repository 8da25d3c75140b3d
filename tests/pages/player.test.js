import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";

import { cardOf, collsim, downloaded, hostile, scratch, settled, withPage } from "./support.js";

const tour = scratch("tour.html");
collsim("visualize", "-o", tour);

const upTo = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** The finished numbers on screen, by GPU. */
const results = (stage) => stage.locator(".gpu").evaluateAll((gpus) =>
  gpus.map((gpu) => [...gpu.querySelectorAll(".result text")].map((text) => Number(text.textContent))));

const executed = (scenario) => JSON.parse(collsim("run", scenario, "--show-data", "--json")).outputs;

async function choose(page, choices) {
  for (const [label, option] of Object.entries(choices)) await page.getByLabel(label, { exact: true }).selectOption(`${option}`);
}

/** Presses → until all are done, and gives the count. */
async function stepToEnd(page) {
  await page.emulateMedia({ reducedMotion: "reduce" });
  let presses = 0;
  for (; await page.locator(".stage:not(.done)").count() > 0; ++presses) {
    assert.ok(presses < 100, "the player does not end");
    await page.keyboard.press("ArrowRight");
  }
  return presses;
}

// GPU g starts with 10g + 1, 10g + 2 and so on. These give what GPU `gpu` of `n` ends with.
const input = (gpu, at) => 10 * gpu + at + 1;
const sum = (n, at) => 5 * n * (n - 1) + n * (at + 1);
const byHand = {
  "All-reduce": (n) => upTo(n, (at) => sum(n, at)),
  "Reduce-scatter": (n, gpu) => [sum(n, gpu)],
  "All-gather": (n) => upTo(n, (from) => input(from, 0)),
  Broadcast: (n) => upTo(n, (at) => input(0, at)),
  Reduce: (n, gpu) => upTo(gpu === 0 ? n : 0, (at) => sum(n, at)),
  "All-to-all": (n, gpu) => upTo(n, (from) => input(from, gpu)),
  Gather: (n, gpu) => upTo(gpu === 0 ? n : 0, (from) => input(from, 0)),
  Scatter: (n, gpu) => [input(0, gpu)],
  "Send and receive": (n, gpu) => upTo(n, (at) => input((gpu + n - 1) % n, at)),
};

test("every algorithm in the tour ends with the numbers worked out by hand", async () => {
  assert.ok(statSync(tour).size < 6e6);
  await withPage(tour, async (page) => {
    let turn = 0;
    for (const [operation, expected] of Object.entries(byHand)) {
      await choose(page, { Operation: operation });
      for (const algorithm of await page.getByLabel("Algorithm").locator("option").allTextContents()) {
        const n = 2 + turn++ % 7;
        await choose(page, { Algorithm: algorithm, GPUs: n, Straggler: turn % 2 ? "None" : "GPU 1 is late" });
        await page.keyboard.press("End");
        assert.deepEqual(await results(page), upTo(n, (gpu) => expected(n, gpu)), `${operation} by ${algorithm} on ${n}`);
      }
    }
  });
});

test("the keyboard steps a tensor to the executor's result, and back", async () => {
  await withPage(tour, async (page) => {
    await choose(page, { Operation: "Reduce-scatter of a tensor" });
    assert.deepEqual(await results(page), [[], [], [], []]);
    assert.equal(await stepToEnd(page), 3);
    // Four times 0 to 15, in rows of 8: two columns each.
    assert.deepEqual(await results(page), upTo(4, (gpu) => [0, 4, 32, 36].map((value) => value + 8 * gpu)));
    assert.deepEqual(await results(page), executed("configs/examples/tensor.yaml"));
    const tops = await page.locator(".gpu").first().locator(".cell .face").evaluateAll((cells) => cells.map((cell) => cell.getBoundingClientRect().top));
    assert.equal(new Set(tops).size, 2);

    await page.keyboard.press("ArrowLeft");
    assert.equal(await page.locator(".narration").textContent(),
      "Step 2 of 3 Every GPU sends 4 partial sums to the next in the ring, to be added there.");
    await page.keyboard.press("Shift+ArrowRight");
    assert.equal(await page.locator(".chunk .cell").count(), 16);
    const saved = (await downloaded(page, page.getByRole("button", { name: "SVG" }))).toString();
    assert.match(saved, /^<svg xmlns=.*Ring: Step 3 of 3.*GPU 3.*class="chunk"/s);
    await page.getByRole("button", { name: "SVG" }).blur();

    for (const key of ["Home", "+", "+", " "]) await page.keyboard.press(key);
    assert.equal(await page.getByLabel("Speed").inputValue(), "4×");
    await page.waitForSelector(".stage.done");
  });
});

test("a race runs in simulated time", async () => {
  await withPage(tour, async (page) => {
    // The ring takes 6 steps of 1 + 1 µs. Naive's root takes in 12 numbers and sends 12: 2 × (12 + 1).
    await choose(page, { "Race against": "Naive" });
    await page.getByLabel("Position").fill("500");
    assert.deepEqual(await page.locator(".status").allTextContents(), ["Done in 12 µs", "Takes 26 µs"]);
    // GPU 1 joins at 10 µs, by when the other two have sent 8 numbers; its 4 take 4 + 1 µs.
    await choose(page, { Straggler: "GPU 1 is late" });
    await settled(page);
    assert.equal(await page.locator(".late").count(), 2);
    await stepToEnd(page);
    assert.deepEqual(await page.locator(".status").allTextContents(), ["Done in 22 µs; 12 µs when healthy", "Done in 28 µs; 26 µs when healthy"]);
  });
});

test("a run's report plays its own numbers, rounding and all", async () => {
  const scenario = scratch("rounding.yaml", `
cluster:
  gpus: [a, b, c]
  switches: [{name: "${hostile}", sharp: true}]
  links: [{between: [a, "${hostile}"], bandwidth: 1 GB/s}, {between: [b, "${hostile}"], bandwidth: 1 GB/s},
          {between: [c, "${hostile}"], bandwidth: 1 GB/s}]
collective: {op: all_reduce, algorithm: ring, dtype: bf16, data: [[256, 256, 256], [1, 1, 1], [1, 1, 1]]}
`);
  const report = scratch("run.html");
  const played = async (page) => {
    const card = cardOf(page, "Step by step");
    await card.focus();
    await stepToEnd(page);
    return results(card);
  };
  collsim("run", scenario, "--report", report);
  await withPage(report, async (page) => {
    // In bf16, 256 + 1 is 256. Only the block that GPU 0 finishes adds the two ones first.
    assert.deepEqual(await played(page), upTo(3, () => [258, 256, 256]));
    assert.deepEqual(await results(page), executed(scenario));
  });
  collsim("run", scenario, "--set", "collective.algorithm=sharp", "--report", report);
  await withPage(report, async (page) => {
    await played(page);
    assert.equal(await page.locator(".player .name").last().textContent(), hostile);
  });
});

test("the player tells who waits for a straggler, and a reload keeps the choices", async () => {
  await withPage(tour, async (page) => {
    await page.emulateMedia({ reducedMotion: "reduce" });
    await choose(page, { Straggler: "GPU 1 is late" });
    await page.reload();
    await page.getByLabel("Position").fill("300");
    assert.match(await page.locator(".narration").textContent(), /GPU 1 has yet to join\..* waits? for GPU/);
  });
});

test("latency turns a race, and the verdict says why", async () => {
  await withPage(tour, async (page) => {
    await choose(page, { GPUs: 8, "Race against": "Binomial tree" });
    assert.match(await page.locator(".verdict").textContent(), /^Here Ring is .* fewer numbers/);
    await choose(page, { Latency: "20 µs" });
    assert.match(await page.locator(".verdict").textContent(), /^Here Binomial tree is .* latency/);
  });
});

test("a list can be typed into, and Space plays from it", async () => {
  await withPage(tour, async (page) => {
    await page.getByLabel("Operation").focus();
    await page.keyboard.type("ga");
    assert.equal(await page.getByLabel("Operation").inputValue(), "Gather");
    await page.keyboard.press(" ");
    await page.waitForSelector(".stage.done");
  });
});

test("a tensor has its own shape, and a number its own digits", async () => {
  const scenario = scratch("square.yaml", `cluster: {nodes: 2, network: {type: single_switch, bandwidth: 1 GB/s}}
collective: {op: all_reduce, algorithm: ring, shape: [2, 2], data: [[[12345.5, 1], [2, 3]], [[0, 1], [2, 3]]]}`);
  collsim("run", scenario, "--report", scratch("square.html"));
  await withPage(scratch("square.html"), async (page) => {
    assert.match(await cardOf(page, "Step by step").textContent(), /12345\.5.*\[2, 2\] tensor, drawn as 2 × 2/s);
  });
});

test("the controls keep their own keys, and the address is heeded", async () => {
  await withPage(tour, async (page) => {
    await page.getByLabel("Operation").focus();
    await page.keyboard.type("All-to");
    assert.deepEqual([await page.getByLabel("Operation").inputValue(), await page.getByLabel("Speed").inputValue()], ["All-to-all", "1×"]);
    await page.getByRole("button", { name: "To the end" }).focus();
    await page.keyboard.press(" ");
    assert.equal(await page.locator(".stage.done").count(), 1);
    await page.evaluate(() => { location.hash = "operation=all_gather&gpus=8&algorithm=naive&competitor=halving_doubling"; });
    // Both put seven numbers on each link, and naive pays the latency once.
    await page.locator(".verdict", { hasText: /^Here Naive .* latency/ }).waitFor();
  });
});

test("stepping shows who waits and shares, and nothing of it stays at the end", async () => {
  await withPage(tour, async (page) => {
    await page.emulateMedia({ reducedMotion: "reduce" });
    const statesOnTheWay = async (choices) => {
      await choose(page, choices);
      const seen = new Set();
      while (await page.locator(".stage:not(.done)").count() > 0) {
        await page.keyboard.press("ArrowRight");
        seen.add(await page.locator(".gpu .state").first().textContent());
      }
      assert.equal((await page.locator(".state").allTextContents()).join(""), "");
      return seen;
    };
    assert.ok((await statesOnTheWay({ Straggler: "GPU 1 is late" })).has("waits for GPU 1"));
    const scattering = await statesOnTheWay({ Operation: "Scatter", Algorithm: "Naive", Latency: "20 µs" });
    assert.deepEqual([...scattering].filter(Boolean), ["2 share its link", "waits for GPU 1"]);
  });
});
