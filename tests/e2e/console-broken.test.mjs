// The console behind a proxy, and while things are broken: refused spans, a failing request, no ClickHouse, no collector.
import assert from "node:assert/strict";
import { request } from "node:http";
import { after, afterEach, before, test } from "node:test";
import { launchBrowser, serveSite } from "./support/browser.mjs";
import { binary, startCollector } from "./support/collector.mjs";
import { call, consoleTab, id, post } from "./support/console.mjs";
import { eventually, freePort, launch, scratch } from "./support/process.mjs";

const CONFIG = `
[apps.shop]
keys = ["pk_shop"]
origins = ["https://shop.example"]
[apps.bank]
keys = ["pk_bank"]
`;

let engine, proxy, collector, browser, page, complaints, card, titled, open;
let strips = true;
let failing = /$^/;

before(async () => {
  const port = await freePort();
  engine = launch(binary, ["engine", "--data-dir", scratch(), "--port", String(port)], { env: { ...process.env, TOOLWATCH_ENGINE_PASSWORD: "secret" } });
  await engine.printed(/is listening on/, 600);
  proxy = await serveSite({}, (incoming, response) => {
    if (!incoming.url.startsWith("/console") || failing.test(incoming.url)) return response.writeHead(502).end();
    const path = strips ? incoming.url.replace(/^\/console\/?/, "/") : incoming.url;
    const forwarded = request(collector.admin + path, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
    return forwarded.on("error", () => response.writeHead(502).end()).end();
  });
  const config = `console_url = "${proxy.url}/console"\n${CONFIG}`;
  [collector, browser] = await Promise.all([startCollector({ config, args: ["--clickhouse-url", `http://toolwatch:secret@127.0.0.1:${port}/toolwatch`] }), launchBrowser()]);
  ({ page, complaints, card, titled, open } = await consoleTab(browser, `${proxy.url}/console`));
});
afterEach(() => assert.deepEqual(complaints.splice(0), []));
after(async () => {
  await browser?.close();
  proxy?.stop();
  await collector?.stop();
  await engine?.stop();
});

const failures = (tool, count) => Array.from({ length: count }, () => call(tool, "thrown", { "session.id": id(8), "exception.message": "Down" }, { secondsAgo: 1 }));
const send = (spans, options) => post(collector, [[{ "service.name": "shop", "deployment.environment.name": "production" }, spans]], { key: "pk_shop", ...options });

test("Setup names each refusal as it happens", async () => {
  await open("/");
  await titled("Welcome");
  assert.equal((await send(failures("buy", 1), { headers: { origin: "https://www.shop.example" } })).status, 403);
  await card("Requests that went wrong").getByText(/origin.*“https:\/\/www\.shop\.example”.*apps\.shop\.origins/).waitFor();
  await send(failures("buy", 1), { key: "pk_shpo" });
  await card("Requests that went wrong").getByText(/key is missing or belongs to no app/).waitFor();
  assert.doesNotMatch(await page.getByRole("status").textContent(), /Waiting/);
});

test("each tool that is down has a row, worst first, also on its own pages", async () => {
  assert.equal((await send([...failures("buy", 40), ...failures("find", 30), ...failures("pay", 20)])).status, 200);
  await titled("Overview");
  const rows = () => card("Open incidents").getByRole("listitem").locator("strong").allTextContents();
  await eventually("three incidents", async () => (await open("/")) && (await rows()).includes("pay"));
  assert.deepEqual((await rows()).slice(0, 3).sort(), ["buy", "find", "pay"]);
  for (const path of ["/tool?app=shop&tool=find", "/calls?app=shop&tool=find"]) {
    await open(path);
    assert.deepEqual((await rows()).filter((name) => ["buy", "find", "pay"].includes(name)), ["find"], path);
  }
});

test("the console works under a path, whether or not the proxy takes it off", async () => {
  for (strips of [false, true]) {
    await open("");
    await card("Tools, by harm").getByRole("link", { name: "buy" }).click();
    await titled("buy");
    await card("Errors").getByRole("link", { name: "Down" }).click();
    await titled("Down");
    await page.keyboard.type("gs");
    await titled("Setup");
    assert.match(await card("Connect an app").textContent(), /data-app="bank" data-key="pk_bank"/);
    assert.equal((await open("/not/here")).status(), 404);
    await titled("Page not found");
  }
});

test("one request that fails leaves the rest of the page", async () => {
  failing = /\/series/;
  await open("/");
  failing = /$^/;
  assert.match(await card("Outcomes").getByRole("alert").textContent(), /502/);
  assert.equal(await card("Tools, by harm").locator("tbody tr").count(), 3);
});

test("while ClickHouse hangs or is away, the page shows the incidents and says that calls wait", async () => {
  const held = [];
  await page.route(/api\/v1\/(apps|tools|series|visits|choices)/, (route) => held.push(route));
  await page.goto(`${proxy.url}/console/`);
  await card("Open incidents").getByRole("link", { name: "Runbook" }).first().waitFor();
  await Promise.all(held.map((route) => route.abort()));
  await page.unrouteAll();

  await engine.stop();
  assert.equal((await send(failures("buy", 5))).status, 200);
  for (const path of ["/", "/tool?app=shop&tool=buy"]) {
    await open(path);
    assert.match(await card("The collector’s health").textContent(), /ClickHouse is not answering.*wait on the collector’s disk.*kB are waiting/);
    assert.match(await card("Open incidents").textContent(), /buy/);
  }
  await card("The collector’s health").getByRole("link", { name: "Runbook" }).click();
  await titled("Runbooks");
});

test("Setup says so when the collector stops", async () => {
  await open("/setup");
  assert.match(await card("Connect an app").textContent(), /data-app="shop"/);
  await collector.stop();
  await page.getByRole("status").getByText("The collector does not answer").waitFor();
});
