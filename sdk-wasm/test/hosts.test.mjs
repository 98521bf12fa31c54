// Hosts other than Chromium's imperative API.
/* global add, invoke, never, sleep, speak, hostTools */

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, open, outcomes, TAG } from "./support/browser.mjs";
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

const FORMS = `${TAG}
  <form id="auto" toolname="book" tooldescription="Books." toolautosubmit><input name="who" required><input name="seats" type="number" max="5"></form>
  <form id="manual" toolname="pay" tooldescription="Pays."><input name="amount"><button>Pay</button></form>
  <form toolname="search" tooldescription="Searches." toolautosubmit action="/blank"><input name="q"></form>
  <script>
    auto.onsubmit = manual.onsubmit = (event) => {
      event.preventDefault();
      const who = auto.who.value;
      if (!event.agentInvoked || who === "silent") return;
      event.respondWith(who === "reject" ? Promise.reject(new RangeError("full")) : who === "hang" ? never() : Promise.resolve(who === "error" ? { error: "x" } : "done"));
    };
  </script>`;

test("a self-submitting form's calls get their outcomes", async (t) => {
  const { site, run, errors } = await open(t, { html: FORMS });
  const answers = await run(async () => {
    const answers = [];
    for (const input of [{ who: "a" }, { who: "a", seats: 9 }, { nobody: 1 }, { who: "reject", seats: 1 }, { who: "error" }, { who: "silent" }]) answers.push(await invoke("book", input));
    const caller = new AbortController();
    document.modelContext.addEventListener("toolactivated", () => setTimeout(() => caller.abort()));
    const cancelled = new Promise((done) => document.modelContext.addEventListener("toolcancel", done));
    await Promise.all([invoke("book", { who: "hang" }, { signal: caller.signal }), cancelled]);
    document.forms.auto.requestSubmit(); // A person's submit is no call.
    return answers;
  });
  assert.equal(answers[0], "done");
  assert.deepEqual(errors.splice(0), ["full"]); // Chromium reports a rejected response, with or without the SDK.
  assert.deepEqual(site.calls().map((call) => `${call.outcome} ${call.validation} ${call["error.type"]}`), [
    "ok passed undefined", "invalid_input failed invalid_input", "invalid_input failed invalid_input", "thrown passed RangeError",
    "returned_error passed tool_error", "thrown passed missing_response", "cancelled passed cancelled",
  ]);
  assertHas(site.calls()[1], { "toolwatch.declarative": true, "toolwatch.validation.pointer": "/seats", "toolwatch.validation.keyword": "maximum" });
  const record = await until(() => site.named("register").find(({ tool }) => tool === "book"));
  assertHas(record, { "toolwatch.registration": "ok", "toolwatch.declarative": true });
  assert.equal(JSON.parse(record["toolwatch.descriptor"]).inputSchema.properties.seats.maximum, 5);
});

test("a form that waits for a person has no deadline, and reset or removal cancels it", async (t) => {
  const { site, page } = await open(t, { html: FORMS });
  await until(() => site.named("register").length === 3);
  await page.evaluate(async () => {
    const form = document.forms.manual;
    for (const act of [() => form.querySelector("button").click(), () => form.reset(), () => form.remove()]) {
      const activated = new Promise((done) => document.modelContext.addEventListener("toolactivated", done));
      const answer = invoke("pay", { amount: "1" });
      await activated.then(() => sleep(50)).then(act);
      await Promise.race([answer, sleep(500)]);
    }
  });
  await until(() => site.calls().length === 3 && site.named("unregister").length);
  assert.deepEqual(outcomes(site), ["pay: ok", "pay: cancelled", "pay: cancelled"]);
  assert.ok(site.calls().every((call) => call["toolwatch.deadline_ms"] === 0 && call.duration >= 49));
});

test("a form that navigates is ok", async (t) => {
  const { site, page } = await open(t, { html: FORMS });
  await page.evaluate(() => void invoke("search", { q: "x" }));
  await page.waitForURL("**/blank?q=x"); // Closing a page in mid-navigation can hang the browser's driver.
  await until(() => site.calls().length);
  assert.deepEqual(outcomes(site), ["search: ok"]);
});

for (const [name, handler] of Object.entries({
  "resets itself as its work ends": `event.respondWith(sleep(50).then(() => (form.reset(), "done")))`,
  "resets itself and then responds": `form.reset(); event.respondWith(Promise.resolve("done"))`,
  "removes itself as its work ends": `event.respondWith(sleep(50).then(() => (form.remove(), "done")))`,
  "disables a control while it works": `form.q.disabled = true; event.respondWith(sleep(300).then(() => "done"))`,
  "responds and removes itself at once": `event.respondWith(sleep(200).then(() => "done")); form.remove()`,
  "only takes its time": `event.respondWith(sleep(200).then(() => "done"))`,
})) {
  test(`a form that ${name} is ok only if the agent got its answer`, async (t) => {
    const html = `${TAG}<form id="form" toolname="find" tooldescription="Finds." toolautosubmit><input name="q"><input name="matches"></form>
      <script>form.onsubmit = (event) => { event.preventDefault(); ${handler} }</script>`;
    const { site, run } = await open(t, { html });
    await until(() => site.named("register").length);
    const answer = await run(() => invoke("find", { q: "x" }));
    await until(() => site.calls().length);
    assert.deepEqual(outcomes(site), [answer === "done" ? "find: ok" : "find: cancelled"], answer);
  });
}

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
