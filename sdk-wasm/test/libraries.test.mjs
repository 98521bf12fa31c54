// Real libraries from npm, run in Chromium.
/* global add, invoke, libraries, never, sleep */

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { assertHas, open, outcomes, TAG } from "./support/browser.mjs";
import { until } from "./support/site.mjs";

async function bundle(contents) {
  const resolveDir = fileURLToPath(new URL(".", import.meta.url));
  const { outputFiles } = await build({ stdin: { contents, resolveDir }, bundle: true, write: false, logLevel: "error" });
  return outputFiles[0].text;
}

const APP = `<body><script src="/app.js"></script>`;
const REGISTER = `globalThis.ready = add("a", (input) => input.result, { inputSchema: { type: "object", properties: { n: { type: "number" } } } });`;
const polyfill = await bundle(`import { initializeWebMCPPolyfill } from "@mcp-b/webmcp-polyfill"; initializeWebMCPPolyfill(); ${REGISTER}`);
const global = await bundle(`import "@mcp-b/global"; ${REGISTER}`);
const react = { html: TAG + APP, files: { "/app.js": await bundle(`import "./fixtures/libraries.mjs";`) } };
const registrations = (site) => site.named("register").map((record) => record["toolwatch.registration"]);
const listed = (page, count) => until(() => page.evaluate(async (count) => (await document.modelContext.getTools()).length === count, count));

for (const [name, app] of Object.entries({ "@mcp-b/webmcp-polyfill": polyfill, "@mcp-b/global": global })) {
  for (const webmcp of [false, true]) {
    test(`${name}, installed after the SDK ${webmcp ? "beside a native host" : "with no native host"}: one span a call`, async (t) => {
      const { site, run } = await open(t, { webmcp, html: TAG + APP, files: { "/app.js": app } });
      await run(async () => {
        await globalThis.ready;
        await invoke("a", { result: "fine" });
        await invoke("a", { result: { error: "x" } });
        await sleep(100);
      });
      assert.deepEqual([...outcomes(site), ...registrations(site)], ["a: ok", "a: returned_error", "ok"]);
      assert.equal(site.named("page").at(-1)["toolwatch.wrapping"], "patched");
    });
  }

  test(`${name}, installed before the SDK: its earlier tool is unmonitored`, async (t) => {
    const { site, run } = await open(t, { webmcp: false, html: `${APP}${TAG}`, files: { "/app.js": app } });
    await run(() => add("b", () => 1).then(() => invoke("b")));
    await until(() => registrations(site).length === 2);
    assert.deepEqual([...outcomes(site), ...registrations(site).sort()], ["b: ok", "ok", "unmonitored"]);
  });
}

test("a call over @mcp-b/global's MCP transport is one span", async (t) => {
  const { site, run } = await open(t, { html: TAG + APP, files: { "/app.js": global } });
  const answer = await run(async () => {
    await globalThis.ready;
    const post = (payload) => postMessage({ channel: "mcp-default", type: "mcp", direction: "client-to-server", payload }, "*");
    const ask = (id, method, params) =>
      new Promise((done) => {
        addEventListener("message", ({ data }) => data.direction === "server-to-client" && data.payload?.id === id && done(data.payload));
        post({ jsonrpc: "2.0", id, method, params });
      });
    await ask(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } });
    post({ jsonrpc: "2.0", method: "notifications/initialized" });
    return (await ask(2, "tools/call", { name: "a", arguments: { result: "fine" } })).result.content[0].text;
  });
  assert.deepEqual([answer, ...outcomes(site)], ["fine", "a: ok"]);
});

test("a polyfill's declarative form is one span a call", async (t) => {
  const form = `<form toolname="f" tooldescription="d" toolautosubmit onsubmit="event.preventDefault(); event.respondWith(Promise.resolve('done'))"><input name="q"></form>`;
  const { site, page, run } = await open(t, { webmcp: false, html: TAG + form + APP, files: { "/app.js": polyfill } });
  await listed(page, 2);
  assert.match(await run(() => invoke("f", { q: "x" })), /done/);
  assert.deepEqual(site.calls().map((call) => [call.outcome, call["toolwatch.declarative"]]), [["ok", true]]);
});

test("usewebmcp under StrictMode has no failed registration, and its errors are not successes", async (t) => {
  const { site, page, run } = await open(t, react);
  await page.evaluate(() => {
    const inputSchema = { type: "object", required: ["n"] };
    libraries.mountHook({ name: "a", description: "d", inputSchema, execute: ({ n }) => (n ? "fine" : Promise.reject(new Error("none"))) });
  });
  await listed(page, 1);
  await run(async () => {
    for (const input of [{ n: 1 }, { n: 0 }, {}]) await invoke("a", input);
  });
  assert.deepEqual([...outcomes(site), ...registrations(site)], ["a: ok", "a: returned_error", "a: invalid_input", "ok"]);
  assert.equal(site.calls()[1]["exception.message"], "Error: none");
});

function mountAssistant(watched) {
  const { z, watchTools } = libraries;
  const tool = (execute, parameters = z.object({})) => ({ type: "frontend", description: "d", parameters, execute });
  const explode = async () => {
    await sleep(1);
    throw new RangeError("no seats", { cause: "sold out" });
  };
  const tools = {
    even: tool(() => "fine", z.object({ n: z.number().refine((n) => n % 2 === 0) })),
    throws: tool(explode),
    slowly_checked: tool(explode, z.object({ n: z.number().refine(async () => true) })),
    refuses: tool(() => ({ error: "x", next_action: "Ask" })),
    waits: tool((_, { abortSignal }) => ((globalThis.began = true), new Promise((_, reject) => (abortSignal.onabort = () => reject(abortSignal.reason))))),
    checks_for_ever: tool(() => 1, z.object({}).refine(never)),
  };
  globalThis.root = libraries.mountAssistant(watched ? watchTools(tools) : tools);
}

test("assistant-ui's validation, stale and cancel results get their true outcomes with no set-up", async (t) => {
  // Under the SDK's patch, this keeps what the host is given, and hides the signal as some hosts do.
  const before = () => {
    const register = globalThis.ModelContext.prototype.registerTool;
    globalThis.kept = {};
    globalThis.ModelContext.prototype.registerTool = function (tool, options) {
      globalThis.kept[tool.name] = tool.execute;
      return register.call(this, tool, options);
    };
  };
  const { site, page, run } = await open(t, { ...react, before });
  await page.evaluate(mountAssistant, false);
  await listed(page, 6);
  await run(async () => {
    for (const [name, input] of [["even", { n: 2 }], ["even", { n: 1 }], ["throws"]]) await invoke(name, input);
    const running = [globalThis.kept.checks_for_ever({}), invoke("waits")];
    while (!globalThis.began) await sleep(10);
    globalThis.root.unmount();
    await Promise.all(running);
    await globalThis.kept.even({ n: 2 });
  });
  assert.deepEqual(outcomes(site).sort(), ["checks_for_ever: cancelled", "even: invalid_input", "even: ok", "even: stale", "throws: returned_error", "waits: cancelled"]);
  assert.ok(!registrations(site).includes("failed"));
});

test("the assistant-ui entry keeps the real error and result, in one span a call", async (t) => {
  const { site, page, run } = await open(t, react);
  await page.evaluate(mountAssistant, true);
  await listed(page, 6);
  const answer = await run(async () => {
    const answers = [];
    for (const [name, input] of [["throws"], ["slowly_checked", { n: 1 }], ["refuses"], ["even", { n: 1 }], ["even", { n: 2 }]]) answers.push(await invoke(name, input));
    return JSON.parse(answers[0]);
  });
  assert.deepEqual(answer, { isError: true, content: [{ type: "text", text: "no seats" }] });
  assert.deepEqual(outcomes(site), ["throws: thrown", "slowly_checked: thrown", "refuses: handled", "even: invalid_input", "even: ok"]);
  assertHas(site.calls()[0], { "error.type": "RangeError", "toolwatch.exception.cause": "string: sold out" });
  assert.match(site.calls()[1]["exception.stacktrace"], /explode/);
});
