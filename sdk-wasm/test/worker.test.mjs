// The worker that takes over the requests of a page that keeps sending.
/* global sleep */

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, TAG } from "./support/browser.mjs";
import { startSite, until } from "./support/site.mjs";

/** Marks the page's own requests as an app's wrapper of `fetch` might, and notes CSP violations. */
function before() {
  const send = fetch;
  globalThis.fetch = (url, request) => send(url, { ...request, headers: { ...request.headers, "content-language": "page" } });
  globalThis.violations = [];
  addEventListener("securitypolicyviolation", (event) => globalThis.violations.push(event.effectiveDirective));
  globalThis.call = (name = "a") => void Toolwatch.wrap({ name, execute: () => 1 }).execute({});
}

const sender = (request) => request.headers["content-language"] ?? "worker";
const callsOf = (site, name) => site.calls().filter((call) => call.tool === name);
const call = (name) => globalThis.call(name);
const callAndFlush = (name) => (globalThis.call(name), Toolwatch.flush());

/** Makes the sink's next answer wait, and returns the function that gives it. */
function holdAnswer(site) {
  let answer;
  site.answers.push(new Promise((done) => (answer = done)));
  return answer;
}

/** Calls a tool until the worker sends, and returns the number of calls. */
async function handOver(run, sink) {
  let made = 0;
  await until(async () => (made++, await run(call), sender(sink.requests.at(-1)) === "worker"));
  return made;
}

async function withWorker(t, options) {
  const opened = await open(t, { before, ...options });
  await handOver(opened.run, opened.site);
  opened.site.requests.length = 0;
  return opened;
}

test("a worker starts after four accepted requests, and sends as the page does, with no cookie or query string", async (t) => {
  const init = () => ({ endpoint: "../", key: "pk 1" });
  const { site, page, run } = await open(t, { before, init, path: "/places/7?secret=1", headers: { "set-cookie": "login=secret; path=/" } });
  while (site.requests.length < 3) await run(call);
  await page.evaluate(() => sleep(300));
  assert.equal(page.workers().length, 0);
  const made = site.calls().length + (await handOver(run, site));
  assert.equal(site.calls().length, made);
  const seen = ({ url, headers }) => [url, headers.origin, headers["content-type"], headers.cookie, /places|secret/.test(headers.referer)];
  for (const request of site.requests) assert.deepEqual(seen(request), ["/v1/traces?key=pk%201", site.url, "application/x-protobuf", undefined, false]);
  assert.deepEqual(await page.evaluate(callAndFlush), { sent: 1, pending: 0 });
  assert.equal(page.workers().length, 1);
});

test("the worker reaches another origin under the page's, where the CSP allows blob workers", async (t) => {
  const sink = await startSite(t);
  const html = TAG.replace("data-app", `data-endpoint="${sink.url}" data-app`);
  const headers = { "content-security-policy": `script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; connect-src ${sink.url}` };
  const { site, page, run } = await open(t, { before, html, headers });
  await handOver(run, sink);
  assert.deepEqual([sink.requests.at(-1).headers.origin, await page.evaluate(() => globalThis.violations)], [site.url, []]);
});

const NO_BLOBS = "script-src 'self' 'wasm-unsafe-eval'";
for (const [name, policy, violations, options] of [
  ["its CSP refuses the worker, which is tried once", NO_BLOBS, ["worker-src"], {}],
  ["it has Trusted Types", "require-trusted-types-for 'script'", ["require-trusted-types-for"], {}],
  ["data-worker is false", NO_BLOBS, [], { html: TAG.replace("data-app", 'data-worker="false" data-app') }],
  ["wasm is false", NO_BLOBS, [], { init: () => ({ wasm: false }) }],
  ["it has the fetch option", NO_BLOBS, [], { init: () => ({ fetch }) }],
  ["its fetch sends elsewhere", NO_BLOBS, [], { init: () => ((globalThis.fetch = ((send) => (url, request) => send(`${url}?via=proxy`, request))(fetch)), {}) }],
]) {
  test(`the page sends everything itself where ${name}`, async (t) => {
    const { site, page, run } = await open(t, { before, headers: { "content-security-policy": policy }, ...options });
    for (let made = 0; made < 12; made++) await run(call);
    await page.evaluate(() => sleep(300));
    await run(call);
    assert.deepEqual([site.calls().length, new Set(site.requests.map(sender))], [13, new Set(["page"])]);
    assert.deepEqual(await page.evaluate(() => globalThis.violations), violations);
  });
}

test("worker: true holds without wasm", async (t) => {
  const { page } = await withWorker(t, { init: () => ({ wasm: false, worker: true }) });
  assert.equal(page.workers().length, 1);
});

test("the worker reads each answer, so that its request finishes", async (t) => {
  const { site, page } = await withWorker(t);
  site.answers.push([200, { "cache-control": "no-store" }, "{}"]);
  const ends = [];
  for (const event of ["requestfinished", "requestfailed"]) page.on(event, async (request) => (await request.response()).headers()["cache-control"] && ends.push(event));
  await page.evaluate(call, "b");
  await until(() => ends.length);
  assert.deepEqual([ends, site.requests.map(sender)], [["requestfinished"], ["worker"]]);
});

test("a Retry-After that the worker gets is honoured", async (t) => {
  const { site, page } = await withWorker(t);
  site.answers.push([503, { "retry-after": "3" }]);
  await page.evaluate(call, "b");
  await until(() => callsOf(site, "b").length);
  const [unavailable, accepted] = site.requests;
  assert.equal(sender(unavailable), "worker");
  assert.ok(accepted.at - unavailable.at >= 2990);
});

for (const refusal of [[302, { location: "/blank" }], [400], [401], [404], [500]]) {
  test(`after the worker's ${refusal[0]} the page sends the records at once, with its own fetch`, async (t) => {
    const { site, page } = await withWorker(t);
    site.answers.push(refusal);
    assert.deepEqual(await page.evaluate(callAndFlush, "b"), { sent: 1, pending: 0 });
    await until(() => !page.workers().length);
    assert.deepEqual([site.requests.map(sender), callsOf(site, "b").length], [["worker", "page"], 1]);
  });
}

test("what both the worker and the page are refused is dropped, and counted once", async (t) => {
  const { site, page } = await withWorker(t);
  site.answers.push([400], [400]);
  await page.evaluate(call, "b");
  await until(() => site.dropped("rejected"));
  assert.deepEqual([callsOf(site, "b").length, site.dropped("rejected")], [0, 1]);
});

test("a worker that was refused is followed by another, but not soon", async (t) => {
  const { site, page, run } = await withWorker(t);
  site.answers.push([401]);
  for (let made = 0; made < 30; made++) await run(call);
  assert.deepEqual([site.requests.filter((request) => sender(request) === "worker").length, page.workers().length], [1, 0]);
  await handOver(run, site);
});

test("the page does not repeat the worker's request once consent is withdrawn", async (t) => {
  const { site, page } = await withWorker(t);
  const answer = holdAnswer(site);
  const flushed = page.evaluate(callAndFlush, "b");
  await until(() => !site.answers.length);
  await page.evaluate(() => Toolwatch.setConsent(false));
  answer([401]);
  assert.deepEqual([await flushed, site.requests.map(sender)], [{ sent: 0, pending: 0 }, ["worker"]]);
});

test("records that the page repeats on being hidden count as sent once", async (t) => {
  const { site, page } = await withWorker(t);
  const answer = holdAnswer(site);
  const flushed = page.evaluate(callAndFlush, "b");
  await until(() => !site.answers.length);
  await page.evaluate(() => (Object.defineProperty(document, "hidden", { value: true }), document.dispatchEvent(new Event("visibilitychange"))));
  await until(() => callsOf(site, "b").length);
  answer([200]);
  assert.deepEqual(await flushed, { sent: 1, pending: 0 });
});

test("what the worker could not send offline arrives once online", async (t) => {
  const { site, page, context } = await withWorker(t);
  await context.setOffline(true);
  assert.deepEqual(await page.evaluate(callAndFlush, "b"), { sent: 0, pending: 1 });
  await context.setOffline(false);
  await until(() => callsOf(site, "b").length === 1);
});

test("a worker that never answers is given up", async (t) => {
  const { site, page } = await withWorker(t);
  holdAnswer(site);
  await page.evaluate(call, "b");
  await until(() => callsOf(site, "b").length && !page.workers().length);
  assert.deepEqual(site.requests.map(sender), ["page"]);
});

test("a page that closes during the worker's request sends those records itself", async (t) => {
  const { site, page } = await withWorker(t);
  holdAnswer(site);
  await page.evaluate(call, "b");
  await until(() => !site.answers.length);
  await page.goto(`${site.url}/blank`);
  await until(() => callsOf(site, "b").length);
  assert.deepEqual(site.requests.map(sender), ["page"]);
});

test("a hidden page does not rely on the worker", async (t) => {
  const { site, page } = await withWorker(t);
  await page.evaluate(() => (Object.defineProperty(document, "hidden", { value: true }), globalThis.call("b")));
  await until(() => callsOf(site, "b").length);
  assert.deepEqual(new Set(site.requests.map(sender)), new Set(["page"]));
});

for (const state of ["idle", "waiting for an answer"]) {
  test(`a page comes back from the back/forward cache with its worker ${state}, and goes on sending`, async (t) => {
    const { site, page } = await withWorker(t, { backForwardCache: true });
    let answer;
    if (state !== "idle") {
      answer = holdAnswer(site);
      await page.evaluate(call, "b");
      await until(() => !site.answers.length);
    }
    await page.evaluate(() => addEventListener("pageshow", () => globalThis.call("restored")));
    await page.goto(`${site.url}/blank`);
    answer?.([200]);
    await page.evaluate(() => sleep(300).then(() => history.back()));
    await until(() => callsOf(site, "restored").length);
    assert.equal(sender(site.requests.at(-1)), "worker");
  });
}
