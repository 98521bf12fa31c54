// Pages whose Content Security Policy refuses wasm.
/* global add, invoke */

import assert from "node:assert/strict";
import { test } from "node:test";
import { coreHash } from "../scripts/sources.mjs";
import { BARE_TAG, open, TAG, warningsOf } from "./support/browser.mjs";
import { shipped, startSite, until } from "./support/site.mjs";

const strict = { "content-security-policy": "script-src 'self'" };
const fallback = shipped("sdk-fallback.js");

async function calls() {
  const inputSchema = { required: ["n"], properties: { n: { multipleOf: 0.01 }, ids: { type: "array" } } };
  await add("a", (input) => ((input.n = "changed"), input.result), { inputSchema });
  const answers = [];
  for (const input of [{ n: 19.99, result: "é" }, { n: 0.001 }, { n: 1, ids: "[]" }, { result: { error: "x" } }]) answers.push(await invoke("a", input));
  return answers;
}
const verdicts = (site) => site.calls().map((call) => `${call.outcome} ${call.validation}`);
const WANTED = ["ok passed", "ok failed", "ok coerced", "invalid_input failed"];

test("calls made before the fallback arrives work at once, and get the verdicts that wasm gives", async (t) => {
  let arrive;
  const files = { "/sdk-fallback.js": new Promise((done) => (arrive = done)) };
  const [plain, held] = await Promise.all([open(t), open(t, { headers: strict, files, waitUntil: "domcontentloaded" })]);
  assert.deepEqual(await held.page.evaluate(calls), await plain.run(calls));
  assert.equal(held.site.requests.length, 0);
  arrive(fallback);
  await until(() => held.site.calls().length === 4);
  assert.deepEqual([verdicts(held.site), verdicts(plain.site)], [WANTED, WANTED]);
  assert.ok(!plain.site.fetched.includes("/sdk-fallback.js"));
});

test("calls past the bound on waiting are counted", async (t) => {
  const { site, run } = await open(t, { headers: strict, html: BARE_TAG });
  await run(() => {
    const tool = Toolwatch.init({ app: "shop" }).wrap({ name: "a", execute: () => 1 });
    for (let count = 0; count < 1200; count++) tool.execute({});
  });
  await until(() => site.calls().length + site.dropped("core_unavailable") === 1200);
  assert.equal(site.dropped("core_unavailable"), 200);
});

test("a nonce is passed on to the fallback, and data-wasm=false causes no violation", async (t) => {
  const html = TAG.replace("data-app", 'nonce="abc" data-wasm="false" data-app');
  const before = () => addEventListener("securitypolicyviolation", () => (globalThis.violated = true));
  const { site, run, page } = await open(t, { html, before, headers: { "content-security-policy": "script-src 'nonce-abc'" } });
  await run(calls);
  assert.deepEqual([verdicts(site), await page.evaluate(() => globalThis.violated)], [WANTED, undefined]);
});

for (const [name, policy] of [["its own origin", "script-src 'self'"], ["a nonce", "script-src 'nonce-abc'"]]) {
  test(`the fallback loads under Trusted Types that allow no policy, with scripts allowed by ${name}`, async (t) => {
    const html = TAG.replace("data-app", 'nonce="abc" data-app');
    const headers = { "content-security-policy": `${policy}; require-trusted-types-for 'script'; trusted-types 'none'` };
    const { site, run } = await open(t, { html, headers });
    await run(calls);
    assert.deepEqual(verdicts(site), WANTED);
  });
}

test("the fallback loads from a host that does not allow CORS", async (t) => {
  const host = await startSite(t);
  const { site, run } = await open(t, { html: TAG.replace("data-app", `data-wasm="false" data-fallback="${host.url}/sdk-fallback.js" data-app`) });
  await run(calls);
  assert.deepEqual(verdicts(site), WANTED);
});

test("a fallback from another build gives no verdicts, and the console says why", async (t) => {
  const files = { "/sdk-fallback.js": `${fallback}`.replaceAll(coreHash(), "0".repeat(12)) };
  const { site, page, run } = await open(t, { html: BARE_TAG, headers: strict, files });
  const warnings = warningsOf(page);
  await run(() => void Toolwatch.init({ app: "shop" }));
  await run(calls);
  assert.deepEqual(site.requests, []);
  assert.match(warnings[0], /sdk-fallback.js is from another build/);
});
