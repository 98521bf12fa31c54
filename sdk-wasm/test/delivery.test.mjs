// Getting records to the collector through outages, closing pages and wrong clocks.
/* global add, invoke, never, sleep */

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, burst, open, outcomes, TAG } from "./support/browser.mjs";
import { startSite, until } from "./support/site.mjs";

const stored = (page) => page.evaluate(() => Object.keys(localStorage).length);

function noStorage() {
  for (const name of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(globalThis, name, {
      get() {
        throw new DOMException("denied", "SecurityError");
      },
    });
  }
}

test("a finished and a running call both arrive once after a navigation, on another origin too", async (t) => {
  const sink = await startSite(t);
  const { page, run } = await open(t, { html: TAG.replace("data-app", `data-endpoint="${sink.url}/" data-app`) });
  await page.evaluate(async () => {
    await add("done", () => 1);
    await new Promise((began) => add("running", () => (began(), never())).then(() => invoke("running")));
    await invoke("done");
  });
  await page.reload();
  await until(() => sink.calls().length >= 2);
  await run(() => {});
  assert.deepEqual(outcomes(sink).sort(), ["done: ok", "running: abandoned"]);
});

test("with 200 KiB queued and 50 KiB of the allowance taken, failures go first and the rest on the next visit", async (t) => {
  const { site, page, run } = await open(t, { html: `<script>addEventListener("pagehide", () => { navigator.sendBeacon("/other", new Uint8Array(51200)); closing?.(); }, true)</script>${TAG}` });
  await run(`globalThis.closing = () => (${burst})([700, 10]), 0`);
  await page.goto(`${site.url}/blank`);
  await until(() => site.calls().filter((call) => call.outcome === "returned_error").length === 10);
  assert.ok(site.calls().length < 100);
  await page.goto(site.url);
  await run(() => (globalThis.closing = undefined));
  assert.equal(site.calls().length, 710);
  assert.equal(await stored(page), 0);
});

test("without storage, what a closing page cannot send is counted", async (t) => {
  const { site, page, run } = await open(t, { before: noStorage, html: `<script>addEventListener("pagehide", () => (${burst})([700, 10]), true)</script>${TAG}` });
  await run(() => {});
  await page.goto(`${site.url}/blank`);
  await until(() => site.dropped("page_closed") > 0 && site.calls().length + site.dropped("page_closed") === 710);
  assert.equal(site.calls().filter((call) => call.outcome === "returned_error").length, 10);
});

for (const [name, before] of [["with storage"], ["without storage", noStorage]]) {
  test(`five calls made offline arrive once online, ${name}`, async (t) => {
    const { site, page, context, run } = await open(t, { before });
    await run(() => add("a", () => 1));
    await context.setOffline(true);
    const result = await page.evaluate(async () => {
      for (let count = 0; count < 5; count++) await invoke("a");
      return Toolwatch.flush();
    });
    assert.deepEqual(result, { sent: 0, pending: 5 });
    await context.setOffline(false);
    await until(() => site.calls().length >= 5);
    assert.equal(await page.evaluate(async () => (await Toolwatch.flush()).pending), 0);
    assert.equal(site.calls().length, 5);
  });
}

test("a 503 is retried after its Retry-After, with the same spans and a new send time", async (t) => {
  const { site, page, run } = await open(t);
  await run(() => {});
  site.requests.length = 0;
  site.answers.push([503, { "retry-after": "3" }]);
  await page.evaluate(burst, [1]);
  await until(() => site.requests.length);
  await page.evaluate(burst, [300]);
  await until(() => site.calls().length === 301);
  const [refused, retried] = site.requests;
  assert.ok(retried.at - refused.at >= 2990);
  const identity = ({ traceId, spanId, start, duration }) => [traceId, spanId, start, duration];
  assert.deepEqual(identity(retried.spans[0]), identity(refused.spans[0]));
  assert.ok(retried.spans[0].resource["toolwatch.sent_at"] > refused.spans[0].resource["toolwatch.sent_at"] + 2000);
});

test("the queue survives a reload under its own release, for a day", async (t) => {
  const { site, page, run } = await open(t);
  site.status = 503;
  await run(burst, [2]);
  site.html = TAG.replace("1.4.2", "2.0.0");
  await page.goto(`${site.url}/blank`);
  await page.evaluate(() => {
    const [key] = Object.keys(localStorage);
    const entries = JSON.parse(localStorage[key]);
    entries.at(-1).endTime -= 25 * 3600_000;
    localStorage[key] = JSON.stringify(entries);
    localStorage[`${key}x`] = "{not json";
    localStorage[`${key}y`] = '[null, {"attributes": {}, "resource": 5}]';
  });
  site.status = 200;
  await page.goto(site.url);
  await run(() => {});
  assert.deepEqual(site.calls().map((call) => call.resource["service.version"]), ["1.4.2"]);
  assert.ok(site.dropped("expired") >= 1);
  assert.equal(await stored(page), 0);
});

test("a queue stored in format 1 is sent", async (t) => {
  const { site, page, run } = await open(t);
  const entry = { name: "execute_tool a", attributes: { "toolwatch.outcome": "ok" }, traceId: "ab".repeat(16), spanId: "cd".repeat(8), startTime: Date.now(), endTime: Date.now(), rewound: 0, resource: '{"service.name":"shop"}' };
  await page.evaluate((entry) => localStorage.setItem(`toolwatch:1:shop:${location.origin}:0123`, JSON.stringify([entry])), entry);
  await page.reload();
  await run(() => {});
  assertHas(site.calls()[0], { spanId: entry.spanId, start: entry.startTime });
});

test("a full queue drops ok calls before failures, and counts them", async (t) => {
  const { site, run } = await open(t);
  await run(() => {});
  site.status = 503;
  await run(burst, [0, 20]);
  await run(burst, [3000]);
  site.status = 200;
  await run(() => {});
  assert.equal(site.calls().filter((call) => call.outcome === "returned_error").length, 20);
  assert.ok(site.dropped("queue_full") > 900);
  assert.equal(site.calls().length + site.dropped("queue_full"), 3020);
});

test("flush gives up on a collector that never answers, and says what is left", async (t) => {
  const { page } = await open(t, { init: () => ({ fetch: never }) });
  assert.deepEqual(await page.evaluate(() => Toolwatch.flush()), { sent: 0, pending: 1 });
});

test("a fetch option that answers with only a status and plain headers is believed", async (t) => {
  const { page } = await open(t, { init: () => ({ fetch: async (url, request) => ({ status: (await fetch(url, request)).status, headers: {} }) }) });
  assert.equal((await page.evaluate(() => Toolwatch.flush())).pending, 0);
});

test("a clock that jumps leaves start times right and durations true", async (t) => {
  const HOUR = 3600_000;
  const { site, run } = await open(t);
  await run(() => {
    const now = Date.now;
    globalThis.shift = 0;
    Date.now = () => now() + globalThis.shift;
    return add("a", async (input) => void (await sleep(30), (globalThis.shift += input.jump)));
  });
  await run((hour) => ((globalThis.shift = 8 * hour), invoke("a", { jump: 0 })), HOUR);
  await run((hour) => invoke("a", { jump: -3 * hour }), HOUR);
  await run(() => invoke("a", { jump: 0 }));
  const hours = (time) => Math.abs(Math.round(time / HOUR));
  assert.deepEqual(site.calls().map((call) => hours(call.start - Date.now())), [8, 8, 5]);
  // The collector's correction, arrival minus send time, must bring each back to now.
  assert.deepEqual(site.calls().map((call) => hours(call.start - call.resource["toolwatch.sent_at"])), [0, 0, 0]);
  assert.ok(site.calls().every((call) => call.duration >= 29 && call.duration < 30_000));
});

/** Leaves a running call in the back/forward cache. */
async function freezeCall(t, deadlineMs, next) {
  const opened = await open(t, { backForwardCache: true, html: TAG.replace("data-app", `data-deadline-ms="${deadlineMs}" data-app`) });
  const woken = () => new Promise((done) => addEventListener("pageshow", () => setTimeout(done, 50)));
  await opened.run(`add("a", () => ((globalThis.began = true), (${woken})()))`);
  await opened.page.evaluate(() => void invoke("a"));
  await opened.page.waitForFunction(() => globalThis.began);
  await opened.page.goto(opened.site.url + next);
  return opened;
}

test("a call that is frozen and wakes in time keeps its outcome, and is flagged", async (t) => {
  const { site, page } = await freezeCall(t, 60_000, "/next");
  await page.evaluate(() => Toolwatch.flush().then(() => history.back()));
  await until(() => site.calls().length);
  assert.deepEqual(site.calls().map((call) => [call.outcome, call["toolwatch.frozen"]]), [["ok", true]]);
});

test("a call that wakes after its deadline is abandoned, not missed", async (t) => {
  const { site, page } = await freezeCall(t, 3000, "/blank");
  await page.evaluate(() => sleep(3100).then(() => history.back()));
  await until(() => site.calls().length);
  assert.deepEqual([...outcomes(site), site.named("late_result").length], ["a: abandoned", 0]);
});

test("a call that never wakes is reported by the next page", async (t) => {
  const { site } = await freezeCall(t, 3000, "/next");
  await until(() => site.calls().length);
  assert.deepEqual(outcomes(site), ["a: abandoned"]);
});

test("a frozen tab's calls go on if it wakes in time, and are abandoned if not", async (t) => {
  const { site, page, run } = await open(t, { init: () => ({ deadlineMs: 60_000, tools: { short: { deadlineMs: 20_000 } } }) });
  await page.evaluate(async () => {
    const woken = new Promise((done) => document.addEventListener("resume", () => setTimeout(done)));
    const calls = ["short", "long"].map((name) => Toolwatch.wrap({ name, execute: () => woken }).execute({}));
    // Playwright keeps its pages visible, and those never freeze. The device also sleeps, which only the wall clock shows.
    document.dispatchEvent(new Event("freeze"));
    const now = Date.now;
    Date.now = () => now() + 30_000;
    document.dispatchEvent(new Event("resume"));
    await Promise.all(calls);
  });
  await run(() => {});
  assert.deepEqual(outcomes(site), ["short: abandoned", "long: ok"]);
  assert.ok(site.calls().every((call) => call["toolwatch.frozen"]));
  assert.equal(await stored(page), 0);
});

test("a record made during a slow request still leaves by itself", async (t) => {
  const init = () => ({ fetch: (url, request) => ((globalThis.sending = true), sleep(1500).then(() => fetch(url, request))) });
  const { site, page } = await open(t, { init });
  await page.waitForFunction(() => globalThis.sending);
  await page.evaluate(burst, [1]);
  await until(() => site.calls().length);
});

test("a tab that freezes offline with no storage keeps its records for when it wakes", async (t) => {
  const { site, page, context, run } = await open(t, { before: noStorage });
  await run(() => {});
  await context.setOffline(true);
  await page.evaluate(`(${burst})([0, 200]), ["freeze", "resume"].map((type) => document.dispatchEvent(new Event(type)))`);
  await context.setOffline(false);
  await until(() => site.calls().length >= 200);
  assert.deepEqual([site.calls().length, site.named("drops").length], [200, 0]);
});

test("a page that is hidden sends at once, with no timer", async (t) => {
  const { site, page, run } = await open(t);
  await run(() => {});
  await page.evaluate(`AbortSignal.timeout = () => new AbortController().signal, (${burst})([1])`);
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await until(() => site.calls().length === 1);
  await page.evaluate(burst, [1]);
  await until(() => site.calls().length === 2);
  assert.equal(site.requests.flatMap(({ spans }) => spans).filter((span) => span.outcome).length, 2);
});

test("a late result that waited in storage keeps its ids and its parent", async (t) => {
  const { site, page, run } = await open(t, { html: TAG.replace("data-app", 'data-deadline-ms="20" data-app') });
  site.status = 429;
  await run(() => add("a", () => sleep(100)).then(() => invoke("a")));
  const ids = (spans) => spans.filter((span) => /execute|late/.test(span.name)).map((span) => [span.traceId, span.spanId, span.parentSpanId]);
  const [call, late] = ids(site.requests.at(-1).spans);
  await page.goto(`${site.url}/blank`);
  site.status = 200;
  await page.goto(site.url);
  await run(() => {});
  assert.deepEqual(ids(site.spans), [call, [call[0], late[1], call[1]]]);
});

test("records that differ in their attributes keep their own within one request", async (t) => {
  const made = [];
  const init = () => ({
    beforeSend(record) {
      if (!record.attributes["toolwatch.outcome"]) return;
      const turn = (globalThis.turn = (globalThis.turn ?? -1) + 1);
      record.name = `call ${turn >> 1}`;
      for (let key = turn % 3; key < 40; key++) record.attributes[`k${key}`] = "é".repeat(key * (turn & 4));
    },
  });
  const { site, run } = await open(t, { init });
  await run(burst, [12]);
  for (let turn = 0; turn < 12; turn++) {
    made.push([`call ${turn >> 1}`, ...Array.from({ length: 40 }, (_, key) => (key < turn % 3 ? undefined : "é".repeat(key * (turn & 4))))]);
  }
  assert.deepEqual(site.calls().map((call) => [call.name, ...Array.from({ length: 40 }, (_, key) => call[`k${key}`])]), made);
});
