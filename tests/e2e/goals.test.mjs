// From a shop's page to the console: a job that agents stop finishing, and what surrounds an error.
import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { agentFor, launchBrowser, serveSite } from "./support/browser.mjs";
import { startCollector } from "./support/collector.mjs";
import { call, consoleTab, store } from "./support/console.mjs";
import { eventually } from "./support/process.mjs";

const GOAL = '[[goals]]\napp = "shop"\nname = "purchase"\nstart = ["search"]\ndone = ["checkout"]\nwithin = "1s"\n';
const TOOLS = `
const tool = (name, execute) => document.modelContext.registerTool({ name, description: name, execute });
tool("search", () => ({ products: [] }));
tool("save", async ({ list }) => {
  await new Promise((done) => setTimeout(() => { done(); throw new RangeError("The badge broke"); }));
  await new Promise((done) => setTimeout(done, 50));
  throw new Error("Cannot save to " + list, { cause: new Error("The disk is full") });
});`;

let collector, browser, site, page, complaints, card, titled, open;

before(async () => {
  collector = await startCollector({ config: GOAL });
  browser = await launchBrowser();
  const html = `<script src="${collector.ingest}/sdk.js" data-app="shop" data-release="2"></script><script>${TOOLS}</script>`;
  site = await serveSite({ "/": (_, response) => response.setHeader("content-type", "text/html").end(html) });
  ({ page, complaints, card, titled, open } = await consoleTab(browser, collector.admin));
});
afterEach(() => assert.deepEqual(complaints.splice(0), []));
after(() => Promise.all([site?.stop(), browser?.close(), collector?.stop()]));

/** One visit to the real page. */
async function visit(...calls) {
  const tab = await browser.newPage();
  const agent = await agentFor(tab);
  await tab.goto(site.url);
  for (const [tool, input] of calls) await agent.call(tool, input);
  await tab.evaluate(() => Toolwatch.flush());
  await tab.close();
  await collector.settle();
}

/** Earlier visits that each searched and bought. */
function purchases(app, count) {
  const one = (_, index) => ["search", "checkout"].map((tool, step) => call(tool, "ok", { "session.id": `${app}${index}` }, { secondsAgo: 3600 + 10 * index - step / 2 }));
  return store(collector, [[{ "service.name": app, "service.version": "1" }, Array.from({ length: count }, one).flat()]]);
}

test("a search that finds nothing leads from the overview to the visits that stopped there", async () => {
  await purchases("shop", 38);
  await visit(["search", {}]);
  await visit(["search", {}]);
  await eventually("the tries to end", async () => (await collector.api("/api/v1/goals")).goals[0].open === 0);

  await open("/");
  const [goals, outcomes] = await Promise.all(["Goals", "Outcomes"].map((name) => card(name).boundingBox()));
  assert.ok(goals.y < outcomes.y);
  await card("Goals").getByRole("link", { name: "purchase" }).click();
  await titled("Goals");
  assert.match(await page.getByRole("group", { name: "Completed", exact: true }).textContent(), /95%38 of 40 tries/);
  assert.match(await card("By release").textContent(), /2 worse than 1/);
  const stops = card("Where failed tries stopped");
  assert.match(await stops.textContent(), /search empty result100%/);
  await stops.getByText("2 visits").click();
  await stops.locator("details a").first().click();
  await titled("Visit");

  await open("/paths");
  assert.deepEqual(await page.locator(".path").allTextContents(), ["searchcheckout", "searchempty"]);
});

test("an app with no goal is offered one", async () => {
  await purchases("notes", 3);
  await open("/goals?app=notes");
  assert.equal(await card("No goals yet").locator("pre").textContent(), '[[goals]]\napp = "notes"\nname = "checkout"\nstart = ["search"]\ndone = ["checkout"]\n');
});

test("an error is one group whatever its argument, with its cause, the page's error and what followed", async () => {
  await visit(["save", { list: "Trips" }], ["search", {}]);
  await visit(["save", { list: "Books to read" }]);
  await open("/errors");
  await page.getByRole("link", { name: "Rank by visits ended" }).click();
  const row = card("By visits ended").locator("tbody tr");
  assert.equal(await row.locator("[data-name='Visits ended']").textContent(), "1");
  await row.getByRole("link", { name: /Cannot save/ }).click();
  await titled("Cannot save");
  assert.match(await card("Message").textContent(), /Caused byError: The disk is full/);
  assert.match(await card("Page errors during the call").textContent(), /RangeError: The badge broke/);
  assert.match(await card("What agents did next").textContent(), /Tried another tool150%.*Gave up150%/);

  await card("Latest calls").getByRole("link").nth(1).click();
  await titled("execute_tool save");
  assert.match(await card("Cause").textContent(), /The disk is full/);
  assert.match(await card("Page errors during the call").textContent(), /The badge broke/);
});
