// Real libraries from npm, run in Chromium.
/* global add, invoke, libraries, never, sleep */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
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
const SCHEMA = `{ type: "object", properties: { n: { type: "number" } } }`;
const REGISTER = `globalThis.ready = add("a", (input) => input.result, { inputSchema: ${SCHEMA} });`;
const polyfill = await bundle(`import { initializeWebMCPPolyfill } from "@mcp-b/webmcp-polyfill"; initializeWebMCPPolyfill(); ${REGISTER}`);
const global = await bundle(`import "@mcp-b/global"; ${REGISTER}`);
const global2 = `${readFileSync(new URL("../node_modules/mcp-b-global-2/dist/index.iife.js", import.meta.url))}
  navigator.modelContext.registerTool({ name: "a", description: "d", execute: (input) => input.result, inputSchema: ${SCHEMA} });`;
// Its one address is the test's own site.
const posthog = await bundle(`import posthog from "posthog-js";
  globalThis.captured = [];
  posthog.init("phc_test", {
    api_host: location.origin, ui_host: location.origin, capture_webmcp: true,
    advanced_disable_flags: true, disable_external_dependency_loading: true, opt_out_useragent_filter: true,
    before_send: (event) => (event.event === "$mcp_tool_call" && captured.push(event.properties.$mcp_intent ?? null), event),
  });`);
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

for (const [version, app] of [[5, global], [2, global2]]) {
  test(`a call over @mcp-b/global ${version}'s MCP transport is one span, also if it is refused`, async (t) => {
    const { site, run } = await open(t, { html: TAG + APP, files: { "/app.js": app } });
    const [answer, refusal] = await run(async () => {
      await globalThis.ready;
      const post = (payload) => postMessage({ channel: "mcp-default", type: "mcp", direction: "client-to-server", payload }, "*");
      const ask = (id, method, params) =>
        new Promise((done) => {
          addEventListener("message", ({ data }) => data.direction === "server-to-client" && data.payload?.id === id && done(data.payload));
          post({ jsonrpc: "2.0", id, method, params });
        });
      await ask(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } });
      post({ jsonrpc: "2.0", method: "notifications/initialized" });
      const call = async (id, input) => (await ask(id, "tools/call", { name: "a", arguments: input })).result;
      return [await call(2, { result: "fine" }), await call(3, { n: "x" })];
    });
    assert.deepEqual([answer.content[0].text, refusal.isError, ...outcomes(site)], ["fine", true, "a: ok", "a: invalid_input"]);
  });
}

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

for (const library of ["use-webmcp-tool", "usewebmcp"]) {
  test(`${library}: a wrapped refusal is seen with no set-up, and watchTool keeps a throw's type and stack`, async (t) => {
    const { site, page, run } = await open(t, react);
    await page.evaluate((library) => {
      const execute = async function pay({ result }) {
        await sleep(1);
        if (!result) throw new RangeError("no seats", { cause: "sold out" });
        return result;
      };
      libraries.mountHook({ name: "plain", description: "d", execute }, library);
      libraries.mountHook(libraries.watchTool({ name: "watched", description: "d", execute }), library);
    }, library);
    await listed(page, 2);
    const answers = await run(async () => {
      const answers = { plain: [], watched: [] };
      for (const name in answers) {
        for (const result of [{ ok: false, error: "payment is down" }, { order: 7, status: "failed" }, { hits: [] }, undefined]) answers[name].push(await invoke(name, { result }));
      }
      return answers;
    });
    assert.deepEqual(answers.watched, answers.plain);
    const calls = site.calls();
    assert.deepEqual(calls.map((call) => call.outcome), ["returned_error", "ok", "ok", "returned_error", "returned_error", "ok", "ok", "thrown"]);
    for (const first of [0, 4]) assert.deepEqual([calls[first]["exception.message"], calls[first + 2]["toolwatch.result.empty"]], ["payment is down", true]);
    assertHas(calls[7], { "error.type": "RangeError", "exception.message": "no seats", "toolwatch.exception.cause": "string: sold out" });
    assert.match(calls[7]["exception.stacktrace"], /pay/);
  });
}

test("a watched tool whose throw another tool catches does not fail that one's call", async (t) => {
  const { site, run } = await open(t, react);
  await run(async () => {
    const helper = libraries.watchTool({ execute: () => Promise.reject(new Error("no cache")) });
    await add("a", (input) => helper.execute(input).catch(() => "fresh"));
    await invoke("a");
  });
  assert.deepEqual(outcomes(site), ["a: ok"]);
});

test("input that crashes a React render is on the call that then times out", async (t) => {
  const { site, page, errors } = await open(t, { ...react, html: TAG.replace("data-app", 'data-deadline-ms="2000" data-app') + APP });
  await page.evaluate(() => void libraries.mountList());
  await listed(page, 1);
  await page.evaluate(() => void invoke("show", { items: "[1]" }).catch(() => {}));
  const call = await until(() => site.calls()[0]);
  assert.deepEqual([call.outcome, ...call.events.map((event) => event["exception.message"])], ["deadline_missed", ...errors.splice(0, 1)]);
  assert.match(call.events[0]["exception.message"], /map is not a function/);
});

for (const order of ["before", "after"]) {
  test(`posthog-js with capture_webmcp, started ${order} the SDK, changes no verdict`, async (t) => {
    const html = order === "before" ? APP + TAG : TAG + APP;
    const { site, page, run } = await open(t, { html, files: { "/app.js": posthog } });
    const hosts = new Set();
    page.on("request", (request) => hosts.add(new URL(request.url()).origin));
    const inputSchema = { type: "object", properties: { n: { type: "number" } }, required: ["n"], additionalProperties: false };
    const seen = await run(async (inputSchema) => {
      const inputs = [];
      const execute = async (input) => {
        inputs.push(input);
        await sleep(1);
        if (input.n === 0) Toolwatch.callOf(input).stale("gone");
        if (input.n === 1) throw new Error("one");
      };
      await add("a", execute, { inputSchema });
      const duplicate = await add("a", execute).catch((error) => error.name);
      const added = { context: "To test", llm_model: "unknown" };
      for (const input of [{ n: 2 }, { n: 2, ...added }, { n: 1 }, { n: 0, ...added }, { n: "x", ...added }]) await invoke("a", input);
      return { inputs, duplicate, required: (await document.modelContext.getTools())[0].inputSchema.required, captured: globalThis.captured };
    }, inputSchema);
    assert.deepEqual(site.calls().map((call) => `${call.outcome} ${call.validation}`), ["ok passed", "ok passed", "thrown passed", "stale passed", "ok failed"]);
    assert.deepEqual(registrations(site), ["ok", "failed"]);
    assert.deepEqual(JSON.parse(site.named("register")[0]["toolwatch.descriptor"]).inputSchema, inputSchema);
    assert.deepEqual(seen, {
      inputs: [{ n: 2 }, { n: 2 }, { n: 1 }, { n: 0 }, { n: "x" }],
      duplicate: "InvalidStateError",
      required: ["n", "context", "llm_model"],
      captured: [null, "To test", null, "To test", "To test"],
    });
    assert.deepEqual([...hosts], [site.url]);
  });
}

for (const [order, html, first] of [["after", TAG + APP, "ok"], ["before", APP + TAG, "unmonitored"]]) {
  test(`@mcp-b/global 2, installed ${order} the SDK, is reported to keep its tools from the browser`, async (t) => {
    const { site, run } = await open(t, { html, files: { "/app.js": global2 } });
    assert.deepEqual(await run(() => add("native", () => 1).then(async () => (await document.modelContext.getTools()).map(({ name }) => name))), ["native"]);
    await until(() => registrations(site).length === 3);
    const of = (name) => site.named("register").filter(({ tool }) => tool === name).map((record) => record["toolwatch.registration"]);
    assert.deepEqual([of("a"), of("native")], [[first, "unlisted"], ["ok"]]);
  });
}

test("@mcp-b/global 2's refusals through modelContextTesting are invalid_input, and its older methods are followed", async (t) => {
  const { site, run } = await open(t, { webmcp: false, html: TAG + APP, files: { "/app.js": global2 } });
  const answers = await run(async () => {
    const call = (name, json) => navigator.modelContextTesting.executeTool(name, json).then(() => "answered", (error) => error.name);
    const answers = [await call("a", '{"n":1}'), await call("a", '{"n":"MARKER"}'), await call("a", "{MARKER"), await call("nobody", "{}")];
    navigator.modelContext.provideContext({ tools: [{ name: "b", description: "d", execute: () => Promise.reject(new Error("Input validation error")) }] });
    answers.push(await call("b", "{}"));
    navigator.modelContext.clearContext();
    return answers;
  });
  assert.deepEqual(answers, ["answered", ...Array(4).fill("UnknownError")]);
  assert.deepEqual(outcomes(site), ["a: ok", "a: invalid_input", "a: invalid_input", "b: thrown"]);
  assertHas(site.calls()[1], { validation: "failed", "toolwatch.validation.pointer": "/n", "toolwatch.validation.keyword": "type" });
  assert.deepEqual([...registrations(site), ...site.named("unregister").map(({ tool }) => tool)], ["ok", "ok", "a", "b"]);
  assert.doesNotMatch(site.requests.map(({ body }) => body).join(), /MARKER/);
});
