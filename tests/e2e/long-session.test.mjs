// A page that keeps sending hands its requests to a worker, which must pass the collector's key and origin checks.
import assert from "node:assert/strict";
import { test } from "node:test";
import { agentFor, launchBrowser, serveSite } from "./support/browser.mjs";
import { startCollector } from "./support/collector.mjs";
import { eventually } from "./support/process.mjs";

test("each call of a long session is stored once, with most requests made by the worker", async (t) => {
  let collector;
  const site = await serveSite({
    "/": (_, response) =>
      response.setHeader("content-type", "text/html").end(`<script src="${collector.ingest}/sdk.js" data-app="shop" data-key="pk_long_session"></script>
        <script>document.modelContext.registerTool({ name: "echo", description: "Answers with its input.", execute: (input) => input })</script>`),
  });
  t.after(() => site.stop());
  collector = await startCollector({ config: `[apps.shop]\nkeys = ["pk_long_session"]\norigins = ["${new URL(site.url).origin}"]\n` });
  t.after(() => collector.stop());
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(site.url);
  const agent = await agentFor(page);
  const callAndFlush = async (input) => {
    await agent.call("echo", input);
    assert.equal((await page.evaluate(() => Toolwatch.flush())).pending, 0);
  };

  let warmUp = 0;
  const pageRequests = () => page.evaluate(() => performance.getEntriesByType("resource").filter(({ name }) => name.includes("/v1/traces")).length);
  await eventually("a request that the page did not make", async () => {
    const before = await pageRequests();
    await callAndFlush({ warmUp: ++warmUp });
    return page.workers().length && (await pageRequests()) === before;
  });
  const handedOver = await pageRequests();
  for (let made = 0; made < 20; made++) await callAndFlush({ error: "No such place" });
  assert.equal(await pageRequests(), handedOver);

  const counts = () => collector.sql("SELECT outcome, count() FROM calls GROUP BY outcome ORDER BY toString(outcome)");
  await eventually("twenty failures", async () => (await counts()).some(([outcome, count]) => outcome === "returned_error" && count >= 20));
  assert.deepEqual((await counts()).map(([outcome, count]) => [outcome, +count]), [["ok", warmUp], ["returned_error", 20]]);
});
