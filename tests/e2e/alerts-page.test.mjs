// The console's Alerts page in Chromium: from a message's link to a silence, and back.
import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { launchBrowser, serveSite } from "./support/browser.mjs";
import { startCollector } from "./support/collector.mjs";
import { call, consoleTab, post } from "./support/console.mjs";
import { eventually } from "./support/process.mjs";

const TOOL = `pay<b id="injected">`;
const messages = [];
let collector, browser, slack;

before(async () => {
  slack = await serveSite({
    "/hook": async (request, response) => {
      messages.push(await json(request));
      response.end("ok");
    },
  });
  const revoked = `[[destinations]]\nname = "revoked"\nkind = "slack"\nurl = "${slack.url}/gone"\n`;
  collector = await startCollector({ config: `slack_webhook = "${slack.url}/hook"\nalerts.interval = "1s"\n${revoked}` });
  browser = await launchBrowser();
});
after(async () => {
  slack?.stop();
  await browser?.close();
  await collector?.stop();
});

test("a message's link silences its tool, and the page shows what became of each message", async () => {
  const { page, card, complaints, titled } = await consoleTab(browser, collector.admin);
  const failures = Array.from({ length: 10 }, () => call(TOOL, "thrown", { "error.type": "TypeError" }));
  await post(collector, [[{ "service.name": "shop", "deployment.environment.name": "production" }, failures]]);
  const pages = () => messages.filter(({ text }) => text.startsWith("Tool down"));
  const links = (await eventually("the message", () => pages()[0])).blocks.at(-1).text.text;
  await eventually("both tries", async () => (await collector.api("/api/v1/incidents?app=shop")).incidents[0].deliveries.length === 2);

  await page.goto(/<([^|]+)\|Silence>/.exec(links)[1].replaceAll("&amp;", "&"));
  await titled("Alerts");
  const [open, silences] = ["Open", "Silences"].map(card);
  assert.match(await open.textContent(), /100\.0% of calls failed.*revoked.*failing.*404.*slack.*delivered/);
  assert.equal(await page.locator("#injected").count(), 0);
  assert.equal(await silences.getByLabel("Tool", { exact: true }).inputValue(), TOOL);

  const submit = () => silences.getByRole("button", { name: "Silence" }).click();
  await silences.getByLabel("For", { exact: true }).fill("soon");
  await submit();
  assert.match(await silences.getByRole("alert").textContent(), /^for: "soon" is not a duration/);
  await silences.getByLabel("For", { exact: true }).fill("2h");
  await silences.getByLabel("Comment").fill("on it");
  await submit();
  await open.getByText("silenced", { exact: true }).first().waitFor();
  await eventually("the channel to be told", () => messages.some(({ text }) => text.startsWith("Silenced")));

  await silences.getByRole("button", { name: "End now" }).click();
  await silences.getByText("Nothing is silenced.").waitFor();
  await eventually("the second page", () => pages().length === 2);
  assert.deepEqual(complaints, []);
});
