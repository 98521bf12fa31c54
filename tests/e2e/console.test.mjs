// The console in Chromium, from an empty collector to the cause of a failure.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { build } from "esbuild";
import { agentFor, launchBrowser, serveSite } from "./support/browser.mjs";
import { startCollector, toolwatch } from "./support/collector.mjs";
import { call, consoleTab, id, lateSuccess, pairs, span, store } from "./support/console.mjs";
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

let collector, browser, site, page, complaints, card, titled, open;

before(async () => {
  collector = await startCollector({ config: `[apps.shop]\nkeys = ["pk_console"]\norigins = ["*"]\nkeep_content = true\n` });
  browser = await launchBrowser();
  ({ page, complaints, card, titled, open } = await consoleTab(browser, collector.admin));
});
afterEach(() => assert.deepEqual(complaints.splice(0), []));
after(async () => {
  site?.stop();
  await browser?.close();
  await collector?.stop();
});

const resource = (release, environment, device = "glasses") => ({ "service.name": "shop", "service.version": release, "deployment.environment.name": environment, "toolwatch.device": device });
const send = (release, spans, environment = "production", device) => store(collector, [[resource(release, environment, device), spans]], { key: "pk_console" });
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const register = (descriptor, attributes, fields) => span("toolwatch.register", { "gen_ai.tool.name": descriptor.name, "toolwatch.descriptor": JSON.stringify(descriptor), ...attributes }, fields);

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
  await card("shop 0.0 in archive").waitFor();
  assert.equal(await page.getByRole("link", { name: "Older releases" }).count(), 0);
});

test("a release is compared with what it replaced in its environment, or with a chosen one", async () => {
  const visits = (outcome, secondsAgo, count = 30) => many(count, () => call("search", outcome, { "session.id": id(8) }, { secondsAgo }));
  await send("2.0", visits("ok", 7200), "eu");
  await send("2.1-rc", visits("thrown", 6000), "eu-staging");
  await send("2.1", visits("thrown", 5400), "eu");
  await send("2.2", [...visits("ok", 600), ...many(30, () => call("loop", "thrown", { "session.id": "looping" }, { secondsAgo: 500 }))], "eu");
  await open("/releases?tool=search");
  assert.deepEqual(await card("shop 2.1 in eu, against 2.0").locator("td .badge").allTextContents(), ["▲ 0% → 100%"]);
  assert.deepEqual(await card("shop 2.2 in eu, against 2.1").locator("td .badge").allTextContents(), ["▼ 100% → 0%"]);
  await page.getByLabel("What to compare 2.2 with").selectOption("2.0");
  await card("shop 2.2 in eu, against 2.0").waitFor();
  await open("/releases?environment=eu&release=2.2");
  assert.deepEqual(await card(/^shop 2.2/).locator(".badge.bad").allTextContents(), [], "one visitor marks nothing");
});

test("a finding shows as mended once its mend is live, and a descriptor's changed words are marked", async () => {
  const visit = (secondsAgo, ...tools) => tools.map((tool) => register(tool, { "session.id": `mend-${secondsAgo}` }, { secondsAgo }));
  await send("4.0", visit(900, { name: "reload", description: "Reloads." }, { name: "tidy", description: "Tidies the old cart.", annotations: null }), "mending");
  await send("4.1", visit(300, { name: "reload_cart", description: "Reloads." }, { name: "tidy", description: "Tidies the new cart." }), "mending");
  await open("/findings?environment=mending");
  assert.match(await page.getByRole("listitem").filter({ hasText: "reserved_name" }).textContent(), /^mended.*release 4\.0.*last seen 1\d min ago/);
  await open("/tool?app=shop&tool=tidy");
  assert.deepEqual(await card("Descriptor history").locator("mark").allTextContents(), ["old", "new"]);
  assert.equal(await card("Descriptor history").locator("del").last().textContent(), "null");
});

test("the words fit a slow call on a desktop, a crash on bad input and a sampled visit", async () => {
  const sampled = { "session.id": "sampled-1", "toolwatch.visit_weight": 0, "toolwatch.sample_rate": 0.1 };
  const slow = call("export", "deadline_missed", sampled, { secondsAgo: 60, ms: 10_000 });
  const input = { "toolwatch.validation": "failed", "toolwatch.validation.pointer": "/id", "toolwatch.validation.keyword": "required" };
  const crash = call("export", "invalid_input", { ...input, "error.type": "invalid_input", "exception.type": "TypeError", "exception.message": "Cannot read properties of undefined" });
  await send("1.0", [slow, lateSuccess(slow, "export"), crash], "production", "desktop");
  await open("/tool?app=shop&tool=export");
  assert.match(await card("Late successes").textContent(), /would time out on the glasses/);
  assert.doesNotMatch(await page.locator("main").textContent(), /wearer heard/);
  assert.deepEqual(await card("Bad input").locator("td").allTextContents(), ["/id", "required", "–", "–", "TypeError 1"]);
  for (const path of [`/trace?id=${slow.traceId}`, "/session?id=sampled-1"]) {
    await open(path);
    assert.match(await page.locator("main").textContent(), /sampled out/, path);
    assert.match(await page.locator("main").textContent(), /would time out on the glasses/, path);
  }
});

test("a long trace keeps its place, draws a backend inside its call, and shows the backend's exception", async () => {
  const root = call("plan", "thrown", {}, { secondsAgo: 30, ms: 900 });
  const step = (index) => span(`step ${index}`, {}, { secondsAgo: 28 - index / 100, ms: 5, traceId: root.traceId, parentSpanId: root.spanId });
  const steps = many(60, step);
  steps[50].events = [{ name: "exception", timeUnixNano: steps[50].endTimeUnixNano, attributes: pairs({ "exception.type": "PoolError", "exception.message": "no connection" }) }];
  await store(collector, [[resource("1.0", "production"), [root]], [{ "service.name": "shop-api" }, steps]], { key: "pk_console" });
  await open(`/trace?id=${root.traceId}`);
  assert.match(await card("Cause").textContent(), /step 50.*PoolError: no connection/);
  assert.match(await card("Trace").textContent(), /clock probably differs/);
  const bars = await card("Trace").locator("rect").evaluateAll((all) => all.map((bar) => bar.getBoundingClientRect().toJSON()));
  assert.ok(bars.every(({ left, right }) => left >= bars[0].left && right <= bars[0].right));

  const row = card("Trace").getByRole("link", { name: "exception step 50" });
  await row.scrollIntoViewIfNeeded();
  const place = await row.boundingBox();
  await row.click();
  assert.match(await card("step 50").textContent(), /no connection/);
  assert.deepEqual(await row.boundingBox(), place);
  await page.keyboard.press("ArrowDown");
  assert.match(await page.evaluate(() => document.activeElement.textContent), /^step 51/);
  assert.equal(new URL(page.url()).searchParams.get("span"), steps[51].spanId);

  const traceparent = `traceparent: 00-${root.traceId}-${steps[40].spanId}-01`;
  for (const text of [traceparent, traceparent.toUpperCase(), steps[40].spanId]) {
    await page.goto(`${collector.admin}/find?q=${encodeURIComponent(text)}`, { waitUntil: "commit" });
    await card("step 40").waitFor();
  }
});

test("a long visit is found by its short id, opens at the chosen call, and has dates and arguments", async () => {
  const session = id(16);
  const calls = many(80, (index) => call("page", "ok", { "session.id": session, "gen_ai.tool.call.arguments": `{"page":${index}}` }, { secondsAgo: 100_000 - 1200 * index }));
  await send("1.0", calls);
  await open("/");
  for (const text of [session.slice(0, 8), `"${session}"`, session.toUpperCase()]) {
    await page.locator("#find").fill(text);
    await Promise.all([page.waitForURL(/\/find/, { waitUntil: "commit" }), page.keyboard.press("Enter")]);
    await titled("Visit");
  }
  await open(`/session?id=${session}&span=${calls[70].spanId}`);
  const { y } = await card("Timeline").locator("[aria-current]").boundingBox();
  assert.ok(y > 0 && y < page.viewportSize().height, `${y}`);
  assert.match(await card("Timeline").locator("[aria-current]").textContent(), /\{"page":70\}/);
  assert.match(await card("Timeline").textContent(), /\w{3}, \w{3} \d+, 20\d\d/);
});

test("errors are paged and searched, and one that a filter hides is still a page", async () => {
  const word = (index) => [...index.toString(26).padStart(3, "0")].map((digit) => "abcdefghijklmnopqrstuvwxyz"[parseInt(digit, 26)]).join("");
  await send("1.0", many(60, (index) => call(`tool_${word(index)}`, "thrown", { "exception.message": index === 59 ? "Größe fehlt" : "Broken" })), "crowded");
  await open("/errors?environment=crowded");
  const tools = () => card("Failures first").locator("code").allTextContents();
  const first = await tools();
  await page.getByRole("link", { name: "More errors" }).click();
  await page.getByRole("link", { name: "First page" }).waitFor();
  assert.deepEqual([first.length, new Set([...first, ...(await tools())]).size], [50, 60]);
  await page.getByLabel("Search errors").fill("GRÖßE");
  await Promise.all([page.waitForURL(/q=/), page.keyboard.press("Enter")]);
  await titled("Errors");
  assert.deepEqual(await tools(), [`tool_${word(59)}`]);

  await page.getByRole("link", { name: "Größe fehlt" }).click();
  await titled("Größe fehlt");
  await page.getByLabel("device").selectOption("server");
  await card("No calls match").getByRole("link").click();
  await card("Latest calls").waitFor();

  await open("/?environment=crowded");
  assert.equal(await card("Tools, by harm").locator("tbody tr").count(), 50);
  await page.getByLabel("Search tools").fill(word(59));
  assert.deepEqual(await card("Tools, by harm").locator("code").allTextContents(), [`tool_${word(59)}`]);
});

test("a shared link pins its range, a from and a to can be chosen, and keys move through a menu without loading", async () => {
  await open("/calls?since=15m");
  const shared = new URL(await page.getByRole("link", { name: "Share link" }).getAttribute("href"), page.url()).searchParams;
  assert.equal(Date.parse(shared.get("until")) - Date.parse(shared.get("since")), 900_000);

  await page.getByLabel("time range").selectOption("between");
  await page.getByLabel("From").fill("2026-01-02T03:04:05");
  await page.getByLabel("To", { exact: true }).fill("2026-01-03T00:00:01");
  await page.getByRole("button", { name: "Apply" }).click();
  await page.waitForURL(/since=2026-01-0/);
  assert.equal(new URL(page.url()).searchParams.get("since"), new Date("2026-01-02T03:04:05").toISOString());

  await open("/calls?app=other&release=9&environment=far");
  await page.evaluate(() => (window.same = true));
  await page.getByLabel("device").focus();
  for (const key of ["ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  assert.equal(await page.evaluate(() => window.same), true);
  await page.keyboard.press("Enter");
  await page.waitForURL(/device=mobile/);
  await page.getByLabel("app", { exact: true }).selectOption("shop");
  await page.waitForURL(/calls\?app=shop&device=mobile$/);
  await page.getByLabel("release", { exact: true }).selectOption("1.0");
  await page.waitForURL(/release=1\.0/);
});

test("on a phone the cause comes first and whole, and no page is wider than the screen", async (t) => {
  const message = "Cannot read properties of undefined (reading 'slots')";
  const failure = call("reserve", "thrown", { "error.type": "TypeError", "exception.message": message, "session.id": "phone-1" });
  await send("1.0", [failure], "phones");
  const phone = await consoleTab(browser, collector.admin, { viewport: { width: 375, height: 667 } });
  t.after(() => phone.page.close());
  for (const path of ["/errors?environment=phones", "/calls?environment=phones", "/tool?app=shop&tool=reserve", `/trace?id=${failure.traceId}`]) {
    await phone.open(path);
    const box = await phone.page.getByText(message).first().evaluate((text) => ({ bottom: text.getBoundingClientRect().bottom, whole: text.scrollWidth <= text.clientWidth && text.scrollHeight <= text.clientHeight + 1 }));
    assert.ok(box.whole && box.bottom < 420, `${path}: ${JSON.stringify(box)}`);
  }
  for (const path of ["/", "/tool?app=shop&tool=pay", "/releases", "/findings", "/session?id=phone-1", "/setup", "/runbooks", "/calls"]) {
    await phone.open(path);
    assert.equal(await phone.page.evaluate(() => document.documentElement.scrollWidth), 375, path);
  }
  assert.equal(await phone.page.getByLabel("device").isVisible(), false);
  await phone.page.getByRole("button", { name: "Filters" }).click();
  assert.equal(await phone.page.getByLabel("device").isVisible(), true);
  assert.deepEqual(phone.complaints, []);
});

test("an unknown path and the runbooks are pages of the console", async () => {
  assert.equal((await open("/no/such/page")).status(), 404);
  await page.getByRole("link", { name: "Go to the overview" }).click();
  await titled("Overview");
  await open("/runbooks#stale_calls");
  assert.ok((await page.locator("#stale_calls").boundingBox()).y < page.viewportSize().height);
  assert.equal(await page.getByRole("navigation").locator("[aria-current]").textContent(), "Runbooks");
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
  await titled("Nothing found");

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
