// Acting on an error in the console, as the people who hold different tokens.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launchBrowser } from "./support/browser.mjs";
import { startCollector } from "./support/collector.mjs";
import { call, consoleTab, post } from "./support/console.mjs";
import { eventually } from "./support/process.mjs";

const secret = (name) => `the-secret-of-${name}`;
const token = (name, can) => `[[tokens]]\nname = "${name}"\ntoken = "${secret(name)}"\ncan = ${JSON.stringify(can)}\n`;
const USER = "<b>ann</b>";

let collector, browser, onCall;
const signIn = (name, options) => consoleTab(browser, collector.admin, { httpCredentials: { username: "anyone", password: secret(name) }, ...options });
const failure = (user, session) => call("pay", "thrown", { "exception.message": "No card", "user.id": user, "session.id": session });

async function store(release, spans) {
  assert.equal((await post(collector, [[{ "service.name": "shop", "service.version": release }, spans]])).status, 200);
  const metrics = async () => (await fetch(`${collector.admin}/metrics`, { headers: { authorization: `Bearer ${secret("scraper")}` } })).text();
  await eventually("the spool to drain", async () => /^toolwatch_spool_bytes 0$/m.test(await metrics()));
}

async function openError({ open, page, titled }) {
  await open("/errors?status=any");
  await page.getByRole("link", { name: "No card" }).click();
  await titled("No card");
}

before(async () => {
  collector = await startCollector({ config: token("on-call", ["read", "respond"]) + token("support", ["read"]) + token("scraper", ["metrics"]) });
  browser = await launchBrowser();
  onCall = await signIn("on-call", { permissions: ["clipboard-read", "clipboard-write"] });
  const successes = (tool, weight) => call(tool, "ok", { "toolwatch.sample_weight": weight }, { secondsAgo: 600 });
  await store("1.0", [failure(USER, "first"), failure(USER, "second"), failure("bob", "third"), successes("pay", 97), successes("search", 50)]);
});
after(async () => {
  await browser?.close();
  await collector?.stop();
  assert.deepEqual(onCall.complaints, []);
});

test("each tool's budget shows, with the least left first", async () => {
  await onCall.open("/budgets");
  const cells = await onCall.card("Least left first").locator("td.number").allTextContents();
  assert.deepEqual(cells.filter((_, index) => index !== 7), ["99%", "100", "3", "1", "-200%", "99%", "50", "0", "100%"]);
});

test("an error leads to the users that it hit, and a user's id to their visits", async () => {
  const { page, card, titled } = onCall;
  await openError(onCall);
  assert.match(await page.getByRole("group", { name: "Calls", exact: true }).textContent(), /3 visits, 2 users/);
  await card("Users hit").getByRole("link", { name: USER }).click();
  await titled(`User ${USER}`);
  assert.equal(await card("Visits").locator("tbody tr").count(), 2);

  await page.getByRole("searchbox", { name: "Trace, visit or user id" }).fill("bob");
  await page.keyboard.press("Enter");
  await titled("User bob");
  await card("Visits").locator("tbody a").first().click();
  await page.waitForURL(/session\?.*id=third/);
});

test("the brief goes to the clipboard or, where there is none, on the page", async () => {
  const { page } = onCall;
  await openError(onCall);
  await page.getByRole("button", { name: "Copy as Markdown" }).click();
  await page.getByText("Copied.").waitFor();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  assert.match(copied, /^# Toolwatch error [0-9a-f]{16}\n.*```untrusted-data\nNo card\n```/s);

  await page.evaluate(() => delete Navigator.prototype.clipboard);
  await page.getByRole("button", { name: "Copy as Markdown" }).click();
  assert.equal(await page.getByRole("textbox", { name: "The brief" }).inputValue(), copied);
});

test("a resolved error leaves the list until a new release brings it back, and a reader cannot resolve", async () => {
  const support = await signIn("support");
  await openError(support);
  await support.page.getByRole("button", { name: "Resolve" }).click();
  await support.page.getByText("needs the right `respond`").waitFor();

  const { page, card, open } = onCall;
  const listed = async () => open("/errors").then(() => card("Failures first").locator("td.wide").allTextContents());
  await openError(onCall);
  await page.getByRole("button", { name: "Resolve" }).click();
  assert.match(await card("Status changes").textContent(), /resolved.*by on-call/);
  assert.deepEqual(await listed(), []);

  await store("1.1", [failure("bob", "fourth")]);
  assert.match((await listed()).join(), /No card.*regressed/);
  await openError(onCall);
  assert.match(await card("Status").textContent(), /came back in 1\.1/);
});
