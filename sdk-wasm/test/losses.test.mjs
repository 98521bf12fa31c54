// Whatever befalls the collector or the page, each call arrives or is counted as dropped, and never both.

import assert from "node:assert/strict";
import { test } from "node:test";
import { burst, open, TAG } from "./support/browser.mjs";
import { until } from "./support/site.mjs";

const counted = (site) => site.named("drops").reduce((sum, span) => sum + span["toolwatch.drop.count"], 0);

/** Nothing is flushed here: what is left must leave by itself. */
async function assertAccountedFor({ site, page }, calls) {
  await until(() => site.calls().length + counted(site) >= calls).catch(() => {});
  assert.equal(site.calls().length + counted(site), calls);
  assert.deepEqual(await page.evaluate(() => Toolwatch.flush()).then(({ pending }) => pending), 0);
  assert.equal(site.calls().length + counted(site), calls);
}

/** Leaves the page and waits until its last requests have been answered. Then the collector is back, and so is the visitor. */
async function visitAgain({ site, page }) {
  await page.goto(`${site.url}/blank`);
  await until(() => Date.now() - site.requests.at(-1).at > 500 && page.evaluate(() => performance.now() > 500));
  site.status = 200;
  await page.goto(site.url);
}

/** Leaves about `room` characters free in localStorage. */
function fillStorage(room) {
  localStorage.setItem("room", "x".repeat(room));
  for (let size = 2 ** 22, key = 0; size >= 1; key++) {
    try {
      localStorage.setItem(`app${key}`, "x".repeat(size));
    } catch {
      size = Math.floor(size / 2);
    }
  }
  localStorage.removeItem("room");
}

async function openQuiet(t, options) {
  const opened = await open(t, options);
  await opened.run(() => {});
  return opened;
}

const callsAtClose = (calls) => `<script>addEventListener("pagehide", () => globalThis.closing && (${burst})([${calls}]), true)</script>${TAG}`;

test("the collector is down for 5,000 calls", async (t) => {
  const opened = await openQuiet(t);
  opened.site.status = 502;
  for (let turn = 0; turn < 10; turn++) await opened.run(burst, [500]);
  opened.site.status = 200;
  await opened.page.evaluate(() => dispatchEvent(new Event("online"))); // Cuts the backoff short.
  await assertAccountedFor(opened, 5000);
  assert.ok(opened.site.calls().length > 2000);
});

test("the collector is down for 8 visits of 400 calls", async (t) => {
  const opened = await openQuiet(t);
  opened.site.status = 502;
  for (let visit = 0; visit < 8; visit++) {
    await opened.run(burst, [398, 2]);
    if (visit < 7) await opened.page.reload();
  }
  await visitAgain(opened);
  await assertAccountedFor(opened, 3200);
  assert.equal(opened.site.calls().filter((call) => call.outcome === "returned_error").length, 16);
});

for (const room of [0, 300, 800, 20_000]) {
  test(`the collector is down, and the page's storage has room for ${room} characters`, async (t) => {
    const opened = await openQuiet(t);
    await opened.page.evaluate(fillStorage, room);
    opened.site.status = 502;
    await opened.run(burst, [1500]);
    await visitAgain(opened);
    await assertAccountedFor(opened, 1500);
  });
}

for (const calls of [3, 400, 3000]) {
  for (const [collector, status] of [["is up", 200], ["has only just gone down", 502]]) {
    test(`the page closes on ${calls} calls, and the collector ${collector}`, async (t) => {
      const opened = await openQuiet(t, { html: callsAtClose(calls) });
      await opened.page.evaluate(() => (globalThis.closing = true));
      opened.site.status = status;
      await visitAgain(opened);
      await assertAccountedFor(opened, calls);
      if (calls <= 400) assert.equal(opened.site.calls().length, calls);
    });
  }
}

// Chromium kills a tab that takes half a second to close, as on a busy machine, so nothing here may depend on its last save.
test("the tab is closed while the collector is down, and another tab sends the rest", async (t) => {
  const { site, page, context, run } = await openQuiet(t);
  const next = await context.newPage();
  await next.goto(`${site.url}/blank`);
  await next.evaluate(() => {
    globalThis.sizes = [];
    addEventListener("storage", ({ newValue }) => globalThis.sizes.push(JSON.parse(newValue ?? "[]").length));
  });
  site.status = 502;
  for (const calls of [200, 400]) {
    await run(burst, [200]);
    await until(() => next.evaluate((calls) => globalThis.sizes.at(-1) >= calls, calls));
  }
  await page.close({ runBeforeUnload: true });
  await until(() => page.isClosed());
  assert.ok(!(await next.evaluate(() => globalThis.sizes)).includes(0), "the stored copy was gone for a moment");
  site.status = 200;
  await next.goto(site.url);
  await assertAccountedFor({ site, page: next }, 400);
});

test("a tab freezes while the collector is down, and never wakes", async (t) => {
  const { site, page, context, run } = await openQuiet(t);
  site.status = 502;
  await run(burst, [1500]);
  await page.evaluate(() => document.dispatchEvent(new Event("freeze")));
  site.status = 200;
  const next = await context.newPage();
  await next.goto(site.url);
  await assertAccountedFor({ site, page: next }, 1500);
});

test("what a closing page delivered is not counted as expired when the visitor is back days later", async (t) => {
  const opened = await openQuiet(t, { html: callsAtClose(3) });
  await opened.page.evaluate(() => (globalThis.closing = true));
  await opened.page.addInitScript(() => (Date.now = ((now) => () => now() + 72 * 3600_000)(Date.now)));
  await visitAgain(opened);
  await assertAccountedFor(opened, 3);
  assert.equal(await opened.page.evaluate(() => localStorage.length), 0);
});

test("what a page takes over stays in storage until it is delivered", async (t) => {
  const opened = await openQuiet(t);
  opened.site.status = 502;
  await opened.run(burst, [5]);
  opened.site.answers.push(new Promise(() => {}));
  await opened.page.reload();
  await until(() => !opened.site.answers.length);
  const stored = await opened.page.evaluate(() => Object.values(localStorage).flatMap((text) => JSON.parse(text)));
  assert.equal(stored.filter(({ name }) => name === "execute_tool a").length, 5);
});
