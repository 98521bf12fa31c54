// What the SDK makes of each answer that a collector, a gateway or a stranger can give.

import assert from "node:assert/strict";
import { test } from "node:test";
import { burst, open, TAG, warningsOf } from "./support/browser.mjs";
import { startSite, until } from "./support/site.mjs";

const HTML = { "content-type": "text/html; charset=utf-8" };
const PAGE = "<!doctype html><title>Shop</title>";

/** Makes one call, has the sink give `answer`, and says what the flush found. */
function callWith({ site, page }, answer) {
  site.answers.push(answer);
  return page.evaluate(`(${burst})([1]), Toolwatch.flush()`);
}

async function openQuiet(t, options) {
  const opened = await open(t, options);
  await opened.run(() => {});
  return { ...opened, warnings: warningsOf(opened.page) };
}

test("what a gateway answers while its backend is away is retried", async (t) => {
  const opened = await openQuiet(t);
  const statuses = [404, 405, 408, 409, 421, 425, 429, 499, 500, 501, 502, 503, 504, 507, 511, 520, 521, 522, 524, 530];
  for (const status of statuses) {
    opened.site.status = status; // For every request, since Chromium itself repeats one that gets a 408.
    assert.deepEqual(await callWith(opened), { sent: 0, pending: 1 }, `${status}`);
    opened.site.status = 200;
    await opened.run(() => {});
  }
  assert.deepEqual([opened.site.calls().length, opened.site.named("drops")], [statuses.length, []]);
});

test("a retry needs no flush and no further call", async (t) => {
  const opened = await openQuiet(t);
  await callWith(opened, [521]);
  await until(() => opened.site.calls().length === 1);
});

test("a refusal that no retry can mend is dropped, counted and named in the console", async (t) => {
  const opened = await openQuiet(t);
  const statuses = [400, 401, 403, 415, 422];
  for (const status of statuses) {
    await callWith(opened, [status]);
    await opened.run(() => {});
  }
  assert.deepEqual([opened.site.calls().length, opened.site.dropped("rejected")], [0, statuses.length]);
  assert.match(opened.warnings[1], /records are dropped: .*\/v1\/traces refused them with 401\. Check the key/);
});

test("a collector that refuses everything is left in peace, also by a hidden page", async (t) => {
  const { site, page } = await openQuiet(t);
  site.status = 401;
  site.requests.length = 0;
  await page.evaluate(`Object.defineProperty(document, "hidden", { value: true }), (${burst})([1]), sleep(2500)`);
  assert.deepEqual(site.requests.map(({ spans }) => spans[0].name), ["execute_tool a", "toolwatch.drops"]);
});

test("behind a proxy that takes small bodies, batches are split, and only a record that is too large alone is dropped", async (t) => {
  const init = () => ({
    fetch: async (url, request) => (request.body.length > 4000 ? new Response("", { status: 413 }) : fetch(url, request)),
    beforeSend: ({ attributes }) => void (attributes.padding = attributes["error.type"] && "x".repeat(5000)),
  });
  const { site, page } = await openQuiet(t, { init });
  await page.evaluate(burst, [100, 1]);
  await until(() => site.dropped("rejected") && site.calls().length === 100);
  assert.equal(site.dropped("rejected"), 1);
});

test("a site that answers every path with its page is no collector, and the console says so once", async (t) => {
  const opened = await openQuiet(t);
  const strangers = [
    [200, HTML, PAGE],
    [200, {}, `\ufeff\n  <html lang="en">`],
    [200, HTML, `Notice: no such route<br>${PAGE}`],
    [200, { "content-type": "application/xhtml+xml" }, '<?xml version="1.0"?><html/>'],
    [302, { location: "/blank" }],
    [302, { location: "/login.js" }],
  ];
  opened.site.files["/login.js"] = '{"login":"required"}';
  for (const answer of strangers) {
    assert.deepEqual(await callWith(opened, answer), { sent: 0, pending: 1 }, JSON.stringify(answer));
    await opened.run(() => {});
  }
  assert.equal(opened.site.calls().length, strangers.length);
  assert.equal(opened.warnings.length, 2);
  assert.match(opened.warnings[0], /nothing is delivered: .*\/v1\/traces answered with an HTML page.*data-endpoint/);
});

test("the ways in which OTLP backends say yes all count as delivery", async (t) => {
  const opened = await openQuiet(t);
  const partialSuccess = Buffer.concat([Buffer.from([0x0a, 0x3c, 0x12, 0x3a]), Buffer.from("<b>".padEnd(0x3a))]);
  for (const answer of [
    [200, { "content-type": "application/x-protobuf" }, partialSuccess],
    [200, { "content-type": "application/octet-stream" }, partialSuccess],
    [200, { "content-type": "application/json" }, '{"partialSuccess":{}}'],
    [202, { "content-type": "application/json" }, '{"id":"job-1"}'],
    [200, { "content-type": "text/plain" }, "OK"],
    [200, HTML, "OK"],
    [200, HTML],
    [204],
    [307, { location: "/v1/traces?moved" }],
  ]) {
    assert.deepEqual(await callWith(opened, answer), { sent: 1, pending: 0 }, JSON.stringify(answer));
  }
  assert.deepEqual(opened.warnings, []);
});

test("what was stored for an endpoint that the app has left goes nowhere, and is removed after a day", async (t) => {
  const { site, page, run } = await open(t);
  const storedKeys = () => page.evaluate(() => localStorage.length);
  site.status = 404;
  await run(burst, [1]);
  const sink = await startSite(t);
  site.html = TAG.replace("data-app", `data-endpoint="${sink.url}" data-app`);
  await page.reload();
  await run(() => {});
  assert.deepEqual([sink.calls(), await storedKeys()], [[], 1]);
  await page.addInitScript(() => (Date.now = ((now) => () => now() + 25 * 3600_000)(Date.now)));
  await page.reload();
  await run(() => {});
  assert.equal(await storedKeys(), 0);
});
