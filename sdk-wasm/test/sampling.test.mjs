// Which successes a visit sends, and what the collector is told of the rest.
/* global add, invoke */

import assert from "node:assert/strict";
import { test } from "node:test";
import { BARE_TAG, open } from "./support/browser.mjs";

const pageWith = (options) => `${BARE_TAG}<script>Toolwatch.init(${JSON.stringify({ app: "shop", ...options })})</script>`;
const distinct = (spans, key) => [...new Set(spans.map((span) => span[key]))];

/** Starts a visit whose draw is `draw`, or a random one. Only that visit's spans are then in `site.spans`. */
async function startVisit({ site, page }, draw) {
  await page.goto(`${site.url}/blank`);
  const id = draw && Math.floor(draw * 2 ** 32).toString(16).padStart(8, "0").repeat(2);
  await page.evaluate((id) => {
    localStorage.clear();
    sessionStorage.clear();
    if (id) sessionStorage.setItem("toolwatch:1:shop", JSON.stringify([id]));
  }, id);
  site.spans.length = 0;
  await page.goto(site.url);
}

async function shop() {
  await add("search", (input) => input);
  await add("checkout", (input) => input, { inputSchema: { properties: { n: { type: "number" } } } });
  for (const name of ["search", "search", "checkout"]) await invoke(name);
  await invoke("search", { error: "down" });
  await invoke("checkout", { n: "bad" });
}

const described = (call) => [call.tool, call.outcome, call["toolwatch.sample_rate"], call["toolwatch.sample_weight"]].join(" ").trim();

test("one draw is compared with each tool's rate, and only a visit below the least rate has a weight", async (t) => {
  const opened = await open(t, { html: pageWith({ sampleRate: 0.5, tools: { search: { sampleRate: 0.25 }, never_called: { sampleRate: 0.125 } } }) });
  const [search, checkout, always] = ["search ok 0.25 4", "checkout ok 0.5 2", ["search returned_error 0.25", "checkout ok 0.5"]];
  for (const [draw, kept, weight] of [[0.1, [search, search, checkout], 8], [0.2, [search, search, checkout], 0], [0.4, [checkout], 0], [0.9, [], 0]]) {
    await startVisit(opened, draw);
    await opened.run(shop);
    assert.deepEqual(opened.site.calls().map(described), [...kept, ...always], `draw ${draw}`);
    const ofVisit = opened.site.spans.filter((span) => span["session.id"] === opened.site.calls()[0]["session.id"]);
    assert.deepEqual(distinct(ofVisit, "toolwatch.visit_weight"), [weight], `draw ${draw}`);
  }
});

test("a visit keeps or drops its successes on all of its pages, and visits differ", async (t) => {
  const opened = await open(t, { html: pageWith({ sampleRate: 0.5 }) });
  const { site, page, run } = opened;
  const seen = new Set();
  for (let visit = 0; visit < 4 || (seen.size < 2 && visit < 40); visit++) {
    await startVisit(opened);
    await run(shop);
    await page.reload();
    await run(shop);
    seen.add(`${site.calls().filter((call) => call["toolwatch.sample_weight"]).length} kept, weight ${distinct(site.calls(), "toolwatch.visit_weight")}`);
  }
  assert.deepEqual([...seen].sort(), ["0 kept, weight 0", "6 kept, weight 2"]);
});

test("at a rate of 0 the failures say so, and with no sampling nothing is said", async (t) => {
  const { site, run } = await open(t, { html: pageWith({ sampleRate: 0, tools: { checkout: { sampleRate: 1 } } }) });
  await run(shop);
  assert.deepEqual(site.calls().map(described), ["checkout ok", "search returned_error 0", "checkout ok"]);
  assert.deepEqual(distinct(site.spans, "toolwatch.visit_weight"), [0]);

  const unsampled = await open(t);
  await unsampled.run(shop);
  assert.deepEqual(unsampled.site.spans.flatMap(Object.keys).filter((key) => /sample|weight/.test(key)), []);
});

test("a rate that is set late is reported, though all later calls are dropped", async (t) => {
  const opened = await open(t, { html: pageWith({}) });
  for (const lower of [`Toolwatch.init({ tools: { search: { sampleRate: 0.5 } } })`, `Toolwatch.wrap({ name: "other", execute() {} }, { sampleRate: 0.5 })`]) {
    await startVisit(opened, 0.9);
    await opened.run(() => add("search", () => 1).then(() => invoke("search")));
    await opened.run(`${lower}, invoke("search")`);
    assert.deepEqual(opened.site.named("page").slice(-2).map((span) => span["toolwatch.visit_weight"]), [undefined, 0], lower);
  }
});
