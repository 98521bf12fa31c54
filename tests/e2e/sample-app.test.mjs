import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launchBrowser } from "./support/browser.mjs";
import { startDemo } from "./support/collector.mjs";
import { eventually } from "./support/process.mjs";

let demo;
before(async () => (demo = await startDemo()));
after(() => demo?.stop());

async function open(t, webmcp) {
  const browser = await launchBrowser({ webmcp });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 600, height: 600 } });
  await page.goto(demo.app);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  return { page, press };
}

test("the app fits 600 by 600, and arrow keys open a place", async (t) => {
  const { page, press } = await open(t, true);
  // `page.url()` learns of a `pushState` only later.
  const path = () => page.evaluate(() => location.pathname);
  const { y, height } = await page.locator("footer").boundingBox();
  assert.ok(y + height <= 600);
  await press("ArrowUp", "Enter");
  assert.equal(await page.textContent("h2"), "Hill Garden");
  assert.equal(await path(), "/places/hill-garden");
  await press("Enter");
  assert.equal(await path(), "/");
});

for (const webmcp of [true, false]) {
  test(`${webmcp ? "with" : "without"} WebMCP, keys alone make a tool fail in each way`, async (t) => {
    const since = Date.now();
    const { page, press } = await open(t, webmcp);
    assert.equal(await page.evaluate(() => "modelContext" in document), webmcp);
    await press("ArrowRight", "ArrowDown");
    const expected = ["ok", "thrown", "returned_error", "handled", "invalid_input", "deadline_missed", "stale", "cancelled"];
    for (const outcome of expected) {
      assert.match(await page.textContent("#hint"), new RegExp(`ecorded as ${outcome}`));
      await press("ArrowDown", "Enter");
      await page.waitForFunction(() => /^save_place (returned|failed)/.test(document.querySelector("output").value));
      await press("ArrowUp", "ArrowRight");
    }
    const outcomes = await eventually("every call", async () => {
      const rows = await demo.sql(`
        SELECT outcome FROM calls
        WHERE app = 'sample-app' AND tool = 'save_place' AND toUnixTimestamp64Milli(time) > ${since} ORDER BY time`);
      return rows.length >= expected.length && rows.flat();
    });
    assert.deepEqual(outcomes, expected);
  });
}
