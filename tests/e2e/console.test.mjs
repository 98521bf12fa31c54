// The console in Chromium, from an empty collector to the cause of a failure.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { build } from "esbuild";
import { agentFor, launchBrowser, serveSite } from "./support/browser.mjs";
import { startCollector, toolwatch } from "./support/collector.mjs";
import { eventually, scratch } from "./support/process.mjs";

const MARKUP = `<img src=x><b id="injected">&amp;'"</b>`;
const SOURCE = `function chargeCard(order) {
  if (order.card === undefined) throw new TypeError("No card on order " + order.id);
  return "paid";
}
window.ready = document.modelContext.registerTool({
  name: "pay",
  description: "Pays for an order.",
  inputSchema: { type: "object", properties: { id: { type: "number" }, card: { type: "string", enum: ["visa"] } }, required: ["id"] },
  execute: (order) => ({ status: chargeCard(order) }),
});
`;

let collector, browser, page, site;
const complaints = [];

before(async () => {
  collector = await startCollector({ config: `[apps.shop]\nkeys = ["pk_console"]\norigins = ["*"]\n` });
  browser = await launchBrowser();
  page = await browser.newPage({ colorScheme: "light" });
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => /Content Security Policy|Trusted/.test(message.text()) && complaints.push(message.text()));
  page.on("request", (request) => request.url().startsWith(collector.admin) || complaints.push(request.url()));
});
afterEach(() => assert.deepEqual(complaints.splice(0), []));
after(async () => {
  site?.stop();
  await browser?.close();
  await collector?.stop();
});

const titled = (name) => page.getByRole("heading", { level: 1, name }).waitFor();
const card = (name) => page.getByRole("region", { name, exact: typeof name === "string" });

async function open(path) {
  await page.goto(collector.admin + path);
  await page.locator("main[aria-busy=false]").waitFor();
}

const id = (bytes) => randomBytes(bytes).toString("hex");
const pairs = (object) => Object.entries(object).map(([key, value]) => ({ key, value: { stringValue: value } }));

function span(name, attributes, { secondsAgo = 5, ms = 20, ...fields } = {}) {
  const nanos = (offset) => `${Date.now() - secondsAgo * 1000 + offset}000000`;
  return { name, traceId: id(16), spanId: id(8), startTimeUnixNano: nanos(0), endTimeUnixNano: nanos(ms), attributes: pairs(attributes), ...fields };
}

function call(tool, outcome, attributes, fields) {
  const all = { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool, "toolwatch.outcome": outcome, ...attributes };
  return span(`execute_tool ${tool}`, all, fields);
}

async function send(release, spans, environment = "production") {
  const attributes = pairs({ "service.name": "shop", "service.version": release, "deployment.environment.name": environment });
  const response = await fetch(`${collector.ingest}/v1/traces?key=pk_console`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ resourceSpans: [{ resource: { attributes }, scopeSpans: [{ spans }] }] }),
  });
  assert.equal(response.status, 200);
  await collector.settle();
}

test("the empty console gives a script tag that works, and the first failure leads to its line of source", async () => {
  await open("/");
  await titled("Welcome");
  const [tag, example] = await page.locator("pre").allTextContents();
  assert.equal(tag, `<script src="${collector.ingest}/sdk.js" data-app="shop" data-key="pk_console"></script>`);

  const folder = scratch();
  mkdirSync(join(folder, "src"));
  writeFileSync(join(folder, "src/pay.js"), SOURCE);
  await build({ entryPoints: [join(folder, "src/pay.js")], outfile: join(folder, "dist/app.js"), bundle: true, minify: true, sourcemap: "external" });
  await toolwatch(["sourcemaps", "upload", "--app", "shop", "--release", "1.0", "--url", collector.admin, join(folder, "dist")]);
  const serve = (type, body) => (_, response) => response.writeHead(200, { "content-type": type }).end(body);
  site = await serveSite({
    "/": serve("text/html", `${tag.replace(">", ' data-release="1.0">')}<script src="/app.js"></script>`),
    "/app.js": serve("text/javascript", readFileSync(join(folder, "dist/app.js"))),
  });
  const app = await browser.newPage();
  const agent = await agentFor(app);
  await app.goto(site.url);
  await app.evaluate(`(async () => { ${example} })()`);
  for (const input of [{ id: 1 }, { id: 22 }, { id: 3, card: "cash" }]) await agent.call("pay", input);
  await app.evaluate(() => Toolwatch.flush());

  await titled("Overview");
  await eventually("all four calls", async () => (await collector.api("/api/v1/calls")).calls.length === 4);
  await collector.settle();
  await app.close();
  await open("/");
  assert.deepEqual(await card("Tools, by harm").locator("td:first-child").allTextContents(), ["pay", "greet"]);
  await page.getByRole("link", { name: "pay", exact: true }).click();
  await titled("pay");
  assert.deepEqual(await card("Bad input").locator("td").allTextContents(), ["/card", "enum", "1", "–"]);
  assert.match(await card("As registered").locator("pre mark").first().textContent(), /"enum"/);
  assert.doesNotMatch(await card("What Meta AI receives").textContent(), /enum/);
  assert.match(await card("Findings").textContent(), /accepts_invalid_input/);
  assert.match(await card("Duration against the deadline").locator("svg").textContent(), /deadline 10 s/);

  await page.getByRole("link", { name: "No card on order" }).click();
  assert.match(await card("Stack").locator(".at").first().textContent(), /^2 {2}if \(order\.card === undefined\) throw/);
  assert.match(await card("Stack").locator("summary").first().textContent(), /chargeCard .*src\/pay\.js:2:/);
});

test("an alert's link leads to a waterfall with backend spans, and on to the visit with its retries", async () => {
  const at = (path, more) => ({ "session.id": "visit-1", "url.path": path, ...more });
  const slow = call("book", "deadline_missed", at("/table"), { secondsAgo: 40, ms: 10_000 });
  const backend = span("POST /bookings", {}, { secondsAgo: 39, ms: 5000, traceId: slow.traceId, parentSpanId: slow.spanId });
  await send("1.0", [
    span("toolwatch.page", at("/", { "toolwatch.host": "document" }), { secondsAgo: 50 }),
    span("toolwatch.register", at("/table", { "gen_ai.tool.name": "book" }), { secondsAgo: 45 }),
    span("INSERT bookings", {}, { secondsAgo: 38, traceId: slow.traceId, parentSpanId: backend.spanId }),
    backend,
    slow,
    call("book", "ok", at("/table"), { secondsAgo: 25 }),
  ]);

  await open("/calls?app=shop&environment=production&tool=book&since=1h");
  await page.getByRole("row", { name: "deadline missed" }).getByRole("link").first().click();
  await titled("execute_tool book");
  const names = await card("Trace").locator(".clip").allTextContents();
  assert.deepEqual(names, ["execute_tool book shop", "POST /bookings shop", "INSERT bookings shop"]);
  await page.getByRole("link", { name: "See the whole visit" }).click();
  await titled("Visit");
  const timeline = await card("Timeline").locator("li > div").allTextContents();
  assert.match(timeline.join("\n"), /^\/\nPage opened.*\n\/table\nRegistered book\nbookdeadline missed.*\nbookok.*retry 1$/);
});

test("a visit begins with its page, and a call made beside a failing one is no retry", async () => {
  const session = { "session.id": "visit-2" };
  const opened = span("toolwatch.page", session, { secondsAgo: 50, spanId: "f".repeat(16) });
  await send("1.0", [
    span("toolwatch.register", { ...session, "gen_ai.tool.name": "look" }, { startTimeUnixNano: opened.startTimeUnixNano }),
    opened,
    call("look", "thrown", session, { secondsAgo: 40, ms: 5000 }),
    call("look", "ok", session, { secondsAgo: 39 }),
  ]);
  await open("/session?id=visit-2");
  const timeline = await card("Timeline").locator("li > div").allTextContents();
  assert.match(timeline.join("\n"), /^Page opened.*\nRegistered look\nlookthrown5 s\nlookok20 ms$/);
});

test("without a source map, the lines of a stack that are no frames can still be read", async () => {
  const stack = "Error: lost\n    at run (https://shop.example/other.js:1:2)\nCaused by: a closed socket";
  const failure = call("sync", "thrown", { "exception.stacktrace": stack });
  await send("1.0", [failure]);
  await open(`/trace?id=${failure.traceId}`);
  assert.match(await card("Stack").textContent(), /Caused by: a closed socket/);
});

test("an error stays readable beside a release that is a commit's hash", async () => {
  const message = "The basket service has no such order";
  await send(id(20), [call("refund", "returned_error", { "error.type": "tool_error", "exception.message": message })], "hashes");
  await open("/errors?environment=hashes");
  const title = card("Failures first").locator("strong");
  assert.equal(await title.textContent(), message);
  assert.ok(await title.evaluate(({ scrollWidth, clientWidth }) => scrollWidth <= clientWidth));
});

test("releases past the newest five can be reached", async () => {
  for (let n = 0; n < 6; n++) await send(`0.${n}`, [call("old", "ok", {}, { secondsAgo: 80_000 - n })], "archive");
  await open("/releases?environment=archive");
  assert.equal(await card(/^shop 0/).count(), 5);
  await page.getByRole("link", { name: "Older releases" }).click();
  await card("shop 0.0").waitFor();
  assert.equal(await page.getByRole("link", { name: "Older releases" }).count(), 0);
});

test("a release that fails more is marked", async () => {
  const calls = (outcome, secondsAgo) => Array.from({ length: 30 }, () => call("search", outcome, {}, { secondsAgo }));
  await send("2.0", calls("ok", 7200), "staging");
  await send("2.1", calls("thrown", 5400), "staging");
  await open("/releases?environment=staging");
  assert.deepEqual(await card("shop 2.1, against 2.0").locator("td .badge").allTextContents(), ["▲ 0% → 100%"]);
});

test("filters live in the URL and follow links, and the keyboard reaches everything", async () => {
  await send("3.0", [call("older", "thrown", {}, { secondsAgo: 3 * 86_400 })], "canary");
  await open("/?environment=canary");
  assert.match(await card("Tools, by harm").textContent(), /No tool/);
  await page.getByLabel("time range").selectOption("7d");
  await page.getByRole("link", { name: "older" }).waitFor();
  assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), "time range");

  await page.getByRole("group", { name: "Calls by outcome" }).focus();
  await eventually("the arrow keys to reach the call", async () => {
    await page.keyboard.press("ArrowLeft");
    return /thrown1$/.test(await page.locator(".tip").textContent());
  });
  await page.keyboard.press("Enter");
  await titled("Calls");
  assert.equal(await page.getByRole("row", { name: "older" }).count(), 1);
  await page.goBack();
  await titled("Overview");
  await page.keyboard.type("ge");
  await titled("Errors");
  assert.equal(new URL(page.url()).search, "?environment=canary&since=7d");
  await page.keyboard.type("/no-such-visit\n");
  await titled("Visit not found");

  await open("/calls?since=soon");
  assert.match(await page.getByRole("alert").textContent(), /since: "soon" is not a duration/);
});

test("after Back, a filter shows the value of the page that is restored", async (t) => {
  const caching = await launchBrowser({ backForwardCache: true });
  t.after(() => caching.close());
  const tab = await caching.newPage();
  await tab.goto(`${collector.admin}/calls`);
  await tab.evaluate(() => addEventListener("pageshow", ({ persisted }) => (window.restored = persisted)));
  await tab.getByLabel("time range").selectOption("7d");
  await tab.waitForURL(/since=7d/);
  await tab.evaluate(() => history.back());
  await eventually("the cached page", () => tab.evaluate(() => window.restored));
  assert.equal(await tab.evaluate(() => document.getElementById("filter-since").selectedOptions[0].text), "Last 24 hours");
});

test("the theme follows the system until it is chosen", async () => {
  const isDark = () => page.evaluate(() => parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128);
  await open("/");
  assert.equal(await isDark(), false);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await isDark(), true);
  await page.emulateMedia({ colorScheme: "light" });
  await page.getByRole("button", { name: "Dark" }).click();
  await open("/errors");
  assert.equal(await isDark(), true);
});

test("text from a device stays text on every page, under a policy that allows no markup", async () => {
  const everywhere = Object.fromEntries(
    ["session.id", "url.path", "error.type", "exception.message", "toolwatch.validation.pointer", MARKUP].map((key) => [key, MARKUP]),
  );
  const stack = { "exception.stacktrace": `at ${MARKUP} (${MARKUP}:1:1)`, "toolwatch.validation": "failed" };
  const descriptor = JSON.stringify({ name: MARKUP, description: MARKUP, inputSchema: { properties: { [MARKUP]: {} } } });
  const failure = call(MARKUP, "thrown", { ...everywhere, ...stack });
  const registration = span("toolwatch.register", { ...everywhere, "gen_ai.tool.name": MARKUP, "toolwatch.descriptor": descriptor });
  await send(MARKUP, [registration, failure], MARKUP);

  const text = encodeURIComponent(MARKUP);
  const [{ group }] = (await collector.api(`/api/v1/errors?tool=${text}`)).errors;
  const details = [`/tool?app=shop&tool=${text}`, `/error?group=${group}`, `/trace?id=${failure.traceId}`, `/session?id=${text}`];
  for (const path of ["/", "/calls", "/errors", "/releases", "/findings", ...details]) {
    await open(path);
    assert.ok((await card(/./).allTextContents()).join().includes(MARKUP), path);
    assert.equal(await page.locator("#injected, main img").count(), 0, path);
  }
  const policy = (await fetch(collector.admin)).headers.get("content-security-policy");
  assert.match(policy, /^default-src 'none'; script-src 'self';.*require-trusted-types-for 'script'/);
  assert.doesNotMatch(policy, /unsafe/);
});

test("the console works behind the admin token", async (t) => {
  const guarded = await startCollector({ args: ["--admin-token", "a-long-enough-admin-token"] });
  t.after(() => guarded.stop());
  const visitor = await browser.newPage({ httpCredentials: { username: "anyone", password: "a-long-enough-admin-token" } });
  await visitor.goto(guarded.admin);
  await visitor.getByRole("heading", { name: "Welcome" }).waitFor();
});
