// Records that wait in a browser's storage reach the real collector once, also across an upgrade of the SDK.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { agentFor, launchBrowser, serveSite } from "./support/browser.mjs";
import { startCollector } from "./support/collector.mjs";
import { eventually } from "./support/process.mjs";

/** Its `about` says how it was made. Never make it again with a later script. */
const RELEASED = JSON.parse(readFileSync(new URL("fixtures/sdk-0.1.0-storage.json", import.meta.url), "utf8"));

let collector, browser;

before(async () => {
  collector = await startCollector();
  browser = await launchBrowser();
});

after(() => Promise.all([browser?.close(), collector?.stop()]));

/** A site whose page has the collector's script with these attributes, and whose `/telemetry` is a gateway to the collector. */
async function openSite(t, attributes) {
  const gateway = { up: true, answered: 0 };
  const html = (text) => (_, response) => response.setHeader("content-type", "text/html").end(text);
  const site = await serveSite({
    "/blank": html("<p>blank"),
    "/": html(`<script src="${collector.ingest}/sdk.js" data-endpoint="/telemetry" ${attributes}></script>`),
    async "/telemetry/v1/traces"(request, response) {
      const forwarded = { method: "POST", headers: { "content-type": request.headers["content-type"] }, body: await buffer(request) };
      response.writeHead(gateway.up ? (await fetch(`${collector.ingest}/v1/traces`, forwarded)).status : 521).end();
      gateway.answered++;
    },
  });
  const page = await browser.newPage();
  t.after(() => Promise.all([page.close(), site.stop()]));
  return { url: site.url, page, gateway };
}

async function deliverAll(page) {
  await eventually("the queue to be empty", () => page.evaluate(async () => !(await Toolwatch.flush()).pending && !localStorage.length));
  await collector.settle();
}

test("all that the 0.1.0 script left in storage is delivered by today's", async (t) => {
  const { url, page } = await openSite(t, 'data-app="shop" data-release="2.0.0"');
  await page.goto(`${url}/blank`);
  await page.evaluate((released) => {
    Object.assign(localStorage, released.localStorage);
    Object.assign(sessionStorage, released.sessionStorage);
  }, RELEASED);
  // Records expire after a day, so the device's clock shows a minute after they were stored. The collector corrects it.
  await page.addInitScript((shift) => {
    const now = Date.now;
    Date.now = () => now() + shift;
  }, RELEASED.savedAt + 60_000 - Date.now());
  await page.goto(url);
  await deliverAll(page);

  assert.deepEqual(await collector.sql("SELECT release, tool, outcome, error_message FROM calls WHERE app = 'shop' ORDER BY time"), [
    ["1.0.0", "search", "ok", ""],
    ["1.0.0", "search", "returned_error", "Kein Öl 🛢"],
    ["1.0.0", "search", "invalid_input", "query must be text"],
    ["1.0.0", "slow", "deadline_missed", ""],
    ["1.1.0", "search", "ok", ""],
    ["1.1.0", "pay", "thrown", "No such card"],
    ["1.1.0", "waits", "abandoned", ""],
  ]);
  const rowsOf = (table) => `SELECT lower(hex(span_id)), session, release FROM ${table} WHERE app = 'shop'`;
  const rows = await collector.sql(`${rowsOf("calls")} UNION ALL ${rowsOf("spans")}`);
  const records = Object.values(RELEASED.localStorage).flatMap((json) => JSON.parse(json));
  assert.deepEqual(rows.filter(([, , release]) => release !== "2.0.0").map(([id]) => id).sort(), records.map(({ spanId }) => spanId).sort());
  // Today's page goes on with the session that the old script began.
  assert.deepEqual(new Set(rows.map(([, session]) => session)), new Set([records[0].attributes["session.id"]]));
  assert.ok(rows.some(([, , release]) => release === "2.0.0"));

  const described = await collector.sql("SELECT DISTINCT tool FROM descriptors WHERE app = 'shop' ORDER BY tool");
  assert.deepEqual(described.flat(), ["pay", "search", "slow"]);
  assert.match(await (await fetch(`${collector.admin}/metrics`)).text(), /^toolwatch_spans_dropped_total\{.*sdk_before_send.*\} 1$/m);
});

for (const [app, state, up] of [["stays-up", "is up", true], ["goes-down", "has only just gone down", false]]) {
  test(`the last calls of a page are stored once, if the collector ${state}`, async (t) => {
    const { url, page, gateway } = await openSite(t, `data-app="${app}"`);
    await page.goto(url);
    await page.evaluate(() => document.modelContext.registerTool({ name: "echo", description: "Answers.", execute: (input) => input }));
    await (await agentFor(page)).call("echo", {});
    await deliverAll(page);

    Object.assign(gateway, { up, answered: 0 });
    await page.evaluate(() => {
      const tool = Toolwatch.wrap({ name: "last", execute: () => 1 });
      addEventListener("pagehide", () => [1, 2, 3].forEach(() => tool.execute({})));
    });
    await page.goto(`${url}/blank`);
    await eventually("the closing page's request", () => gateway.answered);
    gateway.up = true;
    await page.goto(url);
    await deliverAll(page);
    assert.deepEqual(await collector.sql(`SELECT tool, count() FROM calls WHERE app = '${app}' GROUP BY tool ORDER BY tool`), [["echo", "1"], ["last", "3"]]);
  });
}
