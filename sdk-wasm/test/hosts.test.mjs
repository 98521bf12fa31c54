// Hosts other than Chromium's imperative API.
/* global add, never, speak, hostTools */

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, outcomes, TAG } from "./support/browser.mjs";
import { GLASSES_AGENT, installGlassesHost } from "./support/glasses.mjs";
import { until } from "./support/site.mjs";

const glasses = { webmcp: false, before: installGlassesHost, context: { userAgent: GLASSES_AGENT } };
const pages = (site) => site.named("page").map((page) => `${page["toolwatch.host"]} ${page["toolwatch.wrapping"]}`);

test("on a host with Meta's rules, JSON strings are coerced and the host's timeout is a miss", async (t) => {
  const { site, run } = await open(t, glasses);
  const answers = await run(async () => {
    const inputSchema = { type: "object", properties: { ids: { type: "array" }, size: { enum: ["s"] } } };
    add("order", (input) => (input.size === "s" ? typeof input.ids : '{"error":"size","next_action":"Ask"}'), { inputSchema });
    add("slow", (_, { signal }) => new Promise((_, reject) => (signal.onabort = () => reject(signal.reason))));
    return [await speak("order", { ids: [1], size: "s" }), await speak("order", { size: "xl" }).then(() => speak("slow"))];
  });
  assert.deepEqual(answers, ["string", "timed out"]);
  assert.deepEqual(site.calls().map((call) => `${call.outcome} ${call.validation}`), ["ok coerced", "invalid_input failed", "deadline_missed unchecked"]);
  assert.equal(site.calls()[0].resource["toolwatch.device"], "glasses");
});

test("the app sees exactly what registerTool throws or returns", async (t) => {
  const { site, run } = await open(t, glasses);
  const same = await run(() => {
    const same = [undefined, { unregister() {} }, Promise.resolve()].map((value, index) => ((globalThis.registerReturns = value), add(`t${index}`, never) === value));
    try {
      add("t0", never);
    } catch (error) {
      same.push(error === globalThis.hostError);
    }
    return same;
  });
  assert.deepEqual(same, [true, true, true, true]);
  assert.deepEqual(site.named("register").map((record) => record["toolwatch.registration"]).sort(), ["failed", "ok", "ok", "ok"]);
});

test("the tool and its caller keep this, arguments, values and errors, and a kept callback is stale", async (t) => {
  const { site, run } = await open(t, glasses);
  const checks = await run(() => {
    const life = new AbortController();
    let seen;
    const source = { name: "a", extra: Symbol(), execute(...args) {
      seen = [this, ...args];
      if (args[0].fail) throw args[0].value;
      return args[0].value;
    } };
    const { execute } = source;
    document.modelContext.registerTool(source, { signal: life.signal });
    const kept = hostTools.get("a");
    const checks = [source.execute === execute, { ...kept }.extra === source.extra, Object.keys(kept).join() === "name,extra,execute"];
    for (const value of [{}, Promise.resolve(1), null]) {
      const input = { value };
      checks.push(kept.execute(input, 2, 3) === value, seen[0] === source && seen[1] === input && seen.length === 4);
    }
    for (const value of ["text", undefined]) {
      try {
        checks.push(kept.execute({ fail: true, value }) && false);
      } catch (error) {
        checks.push(error === value);
      }
    }
    life.abort();
    return [...checks, kept.execute({ value: 7 }) === 7];
  });
  assert.deepEqual(checks, Array(12).fill(true));
  assert.deepEqual(site.calls().map((call) => call.outcome).sort(), ["ok", "ok", "ok", "stale", "thrown", "thrown"]);
});

const CONTEXT = `{ registerTool(tool) { globalThis.given = tool; } }`;
for (const [name, setup, owner, wanted] of [
  ["navigator only", `navigator.modelContext = ${CONTEXT}`, "navigator", "navigator patched"],
  ["one context on both", `document.modelContext = navigator.modelContext = ${CONTEXT}`, "navigator", "both patched"],
  ["one context that forwards to the other", `document.modelContext = ${CONTEXT}; navigator.modelContext = { registerTool: (tool) => document.modelContext.registerTool({ ...tool }) }`, "navigator", "both patched"],
  ["a frozen instance of a class", `document.modelContext = Object.freeze(new (class ${CONTEXT})())`, "document", "document patched"],
]) {
  test(`${name}: one span a call`, async (t) => {
    const { site, run } = await open(t, { webmcp: false, before: setup });
    await run((owner) => (globalThis[owner].modelContext.registerTool({ name: "a", execute: () => 1 }), globalThis.given.execute({})), owner);
    assert.deepEqual([...pages(site), ...outcomes(site), site.named("register").length], [wanted, "a: ok", 1]);
  });
}

test("a frozen context is reported as unpatchable, and wrap monitors its tools", async (t) => {
  const { site, run } = await open(t, { webmcp: false, before: `document.modelContext = Object.freeze(${CONTEXT})` });
  await run(() => {
    const life = new AbortController();
    document.modelContext.registerTool(Toolwatch.wrap({ name: "a", execute: () => 1 }, { signal: life.signal }));
    globalThis.given.execute({});
    life.abort();
    globalThis.given.execute({});
  });
  assert.deepEqual([...pages(site), ...outcomes(site), site.named("register").length], ["document unpatchable", "a: ok", "a: stale", 1]);
});

test("with no host the page says so, feature tests stay false, and a context assigned later is found", async (t) => {
  const { site, run, page } = await open(t, { webmcp: false });
  assert.equal(await run(() => "modelContext" in document || "modelContext" in navigator), false);
  await page.evaluate(`document.modelContext = ${CONTEXT}`);
  await until(() => pages(site).length === 2);
  assert.deepEqual(pages(site), ["none none", "document patched"]);
});

test("a context that one inline script assigns is patched before the next", async (t) => {
  const html = `${TAG}<script>document.modelContext = ${CONTEXT}</script><script>add("a", () => 1)</script>`;
  const { site, run } = await open(t, { webmcp: false, html });
  await run(() => globalThis.given.execute({}));
  assert.deepEqual(outcomes(site), ["a: ok"]);
});

test("a promise from registerTool keeps the handle that it carries", async (t) => {
  const before = `document.modelContext = { registerTool: (() => Object.assign(Promise.resolve(), { unregister: 1 })).bind() }`;
  const { run } = await open(t, { webmcp: false, before });
  assert.equal(await run(() => add("a", never).unregister), 1);
});

test("a phone's records say mobile", async (t) => {
  const { site, run } = await open(t, { context: { userAgent: "Mozilla/5.0 (Linux; Android 10; K; wv) Chrome/156.0.0.0 Mobile Safari/537.36" } });
  await run(() => {});
  assert.equal(site.spans[0].resource["toolwatch.device"], "mobile");
});

const registrations = (site) => site.named("register").map((record) => `${record.tool} ${record["toolwatch.registration"]}`).sort();

/** Gives Chromium's `getTools()` the shape of Chrome 160: getters on a prototype, `source` for `window`, and `null` for what is absent. */
function listAsChrome160() {
  const { getTools } = globalThis.ModelContext.prototype;
  const listed = new WeakMap();
  class Tool {}
  for (const key of ["name", "title", "description", "inputSchema", "outputSchema", "annotations", "origin", "source"]) {
    Object.defineProperty(Tool.prototype, key, { enumerable: true, get() { return listed.get(this)[key === "source" ? "window" : key] || null; } });
  }
  globalThis.ModelContext.prototype.getTools = async function () {
    return (await getTools.call(this)).map((plain) => {
      const tool = new Tool();
      listed.set(tool, plain);
      return tool;
    });
  };
}

for (const [shape, before] of [["this Chromium", undefined], ["Chrome 160", listAsChrome160]]) {
  test(`with getTools() as in ${shape}, a frame's tools are not the page's, and absent members are left out`, async (t) => {
    const early = `<script>add("early", () => 1)</script>`;
    const html = `<iframe src="/frame"></iframe>${early}`;
    const { site, page, run } = await open(t, { before, html, files: { "/frame": `<script>add("framed", () => 1)</script>` } });
    await until(() => page.evaluate(async () => (await document.modelContext.getTools()).length === 2));
    await page.addScriptTag({ url: "/sdk.js" });
    await run(() => void Toolwatch.init({ app: "shop" }));
    await until(() => site.named("register").length);
    assert.deepEqual(registrations(site), ["early unmonitored"]);
    assert.deepEqual(JSON.parse(site.named("register")[0]["toolwatch.descriptor"]), { name: "early", description: "A tool." });
  });
}

test("a descriptor keeps its title, output schema and annotations, and each changes its fingerprint", async (t) => {
  const versions = [
    {},
    { title: "Pay" },
    { outputSchema: { type: "object" } },
    { annotations: { consequentialHint: true } },
    { annotations: { debugging: true } },
    { debugging: true },
  ];
  const { site, run } = await open(t);
  await run(async (versions) => {
    for (const members of versions) {
      const life = new AbortController();
      await add("pay", () => 1, members, { signal: life.signal });
      life.abort();
    }
  }, versions);
  const records = site.named("register");
  assert.deepEqual(records.map((record) => JSON.parse(record["toolwatch.descriptor"])), versions.map((members) => ({ name: "pay", description: "A tool.", ...members })));
  assert.equal(new Set(records.map((record) => record["toolwatch.descriptor.fingerprint"])).size, versions.length);
});
