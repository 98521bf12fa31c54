/* global add, invoke */

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, open, outcomes, TAG } from "./support/browser.mjs";
import { until } from "./support/site.mjs";

const everything = (site) => site.requests.map(({ url, headers, body }) => url + JSON.stringify(headers) + body).join();

test("arguments, results and the query string are in no request", async (t) => {
  const html = `${TAG}<script>add("throws", () => { throw new Error("at " + location.href + " it broke"); })</script>`;
  const { site, run } = await open(t, { html, path: "/p?token=(MARKER)#MARKER" });
  await run(async () => {
    document.cookie = "id=MARKER";
    await add("echo", (input) => ({ message: input.text, content: [{ type: "text", text: input.text }] }), { inputSchema: { properties: { text: { maxLength: 2 } } } });
    await invoke("echo", { text: "MARKER" });
    await invoke("throws", { text: "MARKER" });
  });
  assert.deepEqual(outcomes(site), ["echo: ok", "throws: thrown"]);
  assert.match(site.calls()[1]["exception.stacktrace"], /\/p:1:\d+/);
  assert.doesNotMatch(everything(site), /MARKER/);
});

test("capture takes only the tools and fields that are named", async (t) => {
  const { site, run } = await open(t, { init: () => ({ tools: { some: { capture: { arguments: ["city"], result: ["card"] } }, all: { capture: { arguments: true } } } }) });
  await run(async () => {
    for (const name of ["some", "all", "none"]) await add(name, (input) => ((input.city = "changed"), input)).then(() => invoke(name, { city: "Oslo", card: 1 }));
  });
  assert.deepEqual(site.calls().map((call) => [call["gen_ai.tool.call.arguments"], call["gen_ai.tool.call.result"]]), [
    ['{"city":"Oslo"}', '{"card":1}'], ['{"city":"Oslo","card":1}', undefined], [undefined, undefined],
  ]);
});

test("errorMessages: false keeps the type and no text", async (t) => {
  const { site, run } = await open(t, { init: () => ({ errorMessages: false }) });
  await run(async () => {
    await add("a", () => Promise.reject(new TypeError("MARKER", { cause: "MARKER" })));
    await add("b", () => (Toolwatch.callOf().invalid("MARKER"), { error: "MARKER" }));
    await Promise.all([invoke("a"), invoke("b")]);
  });
  assert.deepEqual(site.calls().map((call) => call["error.type"]).sort(), ["TypeError", "invalid_input"]);
  assert.doesNotMatch(everything(site), /MARKER/);
});

test("beforeSend changes or drops records, and one that throws lets nothing out", async (t) => {
  const init = () => ({
    beforeSend(record) {
      if (record.name.endsWith("dropped")) return null;
      if (record.name.endsWith("broken")) throw new Error("hook");
      Object.assign(record.attributes, { "url.path": "/hidden", ratio: -0.5, count: -7, junk: { a: 1n } });
    },
  });
  const { site, run } = await open(t, { init });
  await run(async () => {
    for (const name of ["kept", "dropped", "broken"]) await add(name, () => 1).then(() => invoke(name));
  });
  assert.deepEqual(outcomes(site), ["kept: ok"]);
  assertHas(site.calls()[0], { "url.path": "/hidden", ratio: -0.5, count: -7, junk: undefined });
  assert.equal(site.dropped("before_send"), 2);
});

test("the count of drops does not reveal a path that beforeSend hides", async (t) => {
  const { site, run } = await open(t, { path: "/MARKER", init: () => ({ beforeSend: () => null }) });
  await run(() => {});
  assert.equal(site.dropped("before_send"), 1);
  assert.doesNotMatch(everything(site), /MARKER/);
});

test("without consent nothing is sent or stored, and withdrawing it erases the queue", async (t) => {
  const { site, page, run } = await open(t, { html: TAG.replace("data-app", 'data-consent="false" data-app') });
  const stored = () => page.evaluate(() => localStorage.length + sessionStorage.length);
  const call = () => add("a", () => "fine").catch(() => {}).then(() => invoke("a"));
  assert.equal(await run(call), "fine");
  await page.reload();
  await run(call);
  assert.deepEqual([site.requests.length, await stored()], [0, 0]);

  await run(() => (Toolwatch.setConsent(true), invoke("a")));
  assert.deepEqual(site.spans.map((span) => span.name), ["toolwatch.page", "toolwatch.register", "execute_tool a"]);
  assert.ok(site.spans[1]["toolwatch.descriptor"]);

  site.status = 503;
  await run(() => invoke("a"));
  assert.equal(await stored(), 2);
  await run(() => Toolwatch.setConsent(false));
  site.status = 200;
  await run(() => invoke("a"));
  assert.deepEqual([site.calls().length, await stored()], [1, 0]);
});

test("an emoji across a length limit leaves well-formed text", async (t) => {
  const { site, run } = await open(t);
  await run(async () => {
    await add("a", ({ pad }) => Promise.reject(new Error("x".repeat(pad) + "😀".repeat(3000))));
    await add("b", () => Promise.reject(new Error("half \ud83d pair")));
    await Promise.all([invoke("a", { pad: 0 }), invoke("a", { pad: 1 }), invoke("b")]);
  });
  for (const call of site.calls().slice(0, 2)) {
    assert.match(call["exception.message"], /^x?(😀){511,512}$/u);
    assert.match(call["exception.stacktrace"], /^Error: x?(😀)+\n +at /u);
  }
  assert.equal(site.calls()[2]["exception.message"], "half \ufffd pair");
});

test("debug explains in the console, which is otherwise silent", async (t) => {
  for (const debug of [true, false]) {
    const { page, run } = await open(t, { html: TAG.replace("data-app", `data-debug="${debug}" data-app`) });
    const lines = [];
    page.on("console", (message) => lines.push(message.text()));
    await run(() => add("a", () => ({ error: "x" })).then(() => invoke("a")));
    if (debug) await until(() => /execute_tool a returned_error.*sent \d+ records: 200/s.test(lines.join("\n")));
    else assert.deepEqual(lines, []);
  }
});

const NO_CONSENT = TAG.replace("data-app", 'data-consent="false" data-app');

test("a later init does not take back the consent that was given, also from a second copy", async (t) => {
  const { site, run } = await open(t, { html: NO_CONSENT });
  await run(async () => {
    Toolwatch.setConsent(true);
    await add("a", () => 1).then(() => invoke("a"));
    Toolwatch.init({ tools: {} });
    (0, eval)(await (await fetch("/sdk.js")).text());
    Toolwatch.init({ consent: false });
    await invoke("a");
  });
  assert.deepEqual(outcomes(site), ["a: ok", "a: ok"]);
});

test("refusing consent erases what an earlier visit stored", async (t) => {
  const { site, page, run } = await open(t, { html: NO_CONSENT });
  const stored = () => page.evaluate(() => localStorage.length + sessionStorage.length);
  site.status = 503;
  await run(() => Toolwatch.setConsent(true));
  await page.reload();
  assert.equal(await stored(), 2);
  await run(() => Toolwatch.setConsent(false));
  assert.equal(await stored(), 0);
});

test("a later init can turn storage off, and a refusal still erases", async (t) => {
  const { site, page, run } = await open(t);
  site.status = 503;
  await run(() => localStorage.clear() ?? void Toolwatch.init({ storage: false }));
  assert.equal(await page.evaluate(() => localStorage.length), 0);
  await run(() => Toolwatch.setConsent(false));
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
});

test("a relative address in an error loses its query", async (t) => {
  const { site, run } = await open(t);
  await run(() => add("a", () => Promise.reject(new Error("GET /api/search?q=MARKER failed"))).then(() => invoke("a")));
  assert.equal(site.calls()[0]["exception.message"], "GET /api/search failed");
  assert.doesNotMatch(everything(site), /MARKER/);
});

test("an async beforeSend lets nothing out", async (t) => {
  const { site, run } = await open(t, { init: () => ({ beforeSend: async () => null }) });
  await run(() => {});
  assert.deepEqual([site.named("page").length, site.dropped("before_send")], [0, 1]);
});
