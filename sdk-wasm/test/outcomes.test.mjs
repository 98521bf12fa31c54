// The outcome table, through Chromium's own WebMCP.
/* global add, invoke, sleep, never */

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, open, outcomes } from "./support/browser.mjs";
import { until } from "./support/site.mjs";

test("a call becomes one span with the app, the session, both paths and its duration", async (t) => {
  const { site, run } = await open(t, { path: "/places" });
  const began = Date.now();
  const answer = await run(async () => {
    await add("find", async () => (await sleep(60), "é!"), { inputSchema: { type: "object" } });
    history.pushState(0, "", "/cart");
    return invoke("find");
  });
  assert.equal(answer, "é!");
  const [call, ...others] = site.calls();
  assert.deepEqual(others, []);
  assertHas(call, {
    name: "execute_tool find",
    kind: 1,
    status: undefined,
    "gen_ai.operation.name": "execute_tool",
    outcome: "ok",
    validation: "passed",
    "error.type": undefined,
    "url.path": "/cart",
    "toolwatch.registered_path": "/places",
    "toolwatch.result.size": 3,
    "session.id": site.named("page")[0]["session.id"],
  });
  assertHas(call.resource, { "service.name": "shop", "service.version": "1.4.2", "deployment.environment.name": "production", "toolwatch.device": "desktop" });
  assert.ok(call.duration >= 59 && call.start >= began && call.resource["toolwatch.sent_at"] >= call.start);
  assertHas(site.requests[0], { url: "/v1/traces?key=pk_1" });
  assert.equal(site.requests[0].headers["content-type"], "application/x-protobuf");
});

test("a result's shape decides between ok, handled and returned_error", async (t) => {
  const cases = [
    ...[{ error: null }, { error: "" }, { error: 0 }, { isError: "true" }, { ok: 0 }, { status: "ERROR" }, { next_action: "x" }, { data: { error: "x" } }].map((result) => [result, "ok"]),
    ...["error", "{broken", '[{"error":"x"}]', [{ error: "x" }], null, false, 0].map((result) => [result, "ok"]),
    ...[{ error: "x" }, { error: {} }, { isError: true }, { ok: false }, { success: false }, { status: "error" }, ' \n{"error":"x"}'].map((result) => [result, "returned_error"]),
    [{ isError: true, next_action: "retry" }, "returned_error"],
    [{ error: "x", next_action: null }, "returned_error"],
    [{ error: "x", next_action: "ask" }, "handled"],
    [{ ok: false, isError: false, next_action: "ask" }, "handled"],
    ['{"error":"x","next_action":"ask"}', "handled"],
  ];
  const { site, run } = await open(t);
  await run(async (results) => {
    await add("echo", ({ result }) => result);
    for (const result of results) await invoke("echo", { result });
  }, cases.map(([result]) => result));
  assert.deepEqual(site.calls().map((call, index) => [cases[index][0], call.outcome]), cases);
});

test("a returned error carries its message and shape", async (t) => {
  const { site, run } = await open(t);
  await run(async () => {
    await add("a", () => ({ isError: true, content: [{ type: "image", data: "" }, { type: "text", text: "No stock" }] }));
    await add("b", () => ({ error: "empty", message: "The cart is empty", next_action: "Ask" }));
    await invoke("a");
    await invoke("b");
  });
  assertHas(site.calls()[0], { status: 2, "error.type": "tool_error", "exception.message": "No stock", "toolwatch.result.is_error": true, "toolwatch.result.non_text": true });
  assertHas(site.calls()[1], { "error.type": "handled", "exception.message": "The cart is empty", "toolwatch.result.next_action": true, "toolwatch.result.is_error": undefined });
});

test("whatever is thrown is thrown, with its type, message, stack and cause", async (t) => {
  const { site, run } = await open(t);
  await run(async () => {
    class CartError extends Error {}
    const circular = {};
    circular.self = circular;
    const tools = {
      error: function explode() {
        throw new TypeError("bad", { cause: new RangeError("deeper", { cause: "root" }) });
      },
      subclass: () => Promise.reject(new CartError("full")),
      string: () => Promise.reject("plain"),
      nothing: () => Promise.reject(),
      abort: () => Promise.reject(new DOMException("own fetch", "AbortError")),
      circular: () => circular,
      bigint: async () => ({ id: 1n }),
    };
    for (const [name, execute] of Object.entries(tools)) await add(name, execute).then(() => invoke(name));
  });
  assert.deepEqual(site.calls().map((call) => `${call.outcome} ${call["error.type"]}`), [
    "thrown TypeError", "thrown CartError", "thrown string", "thrown undefined", "thrown AbortError", "thrown unserializable_result", "thrown unserializable_result",
  ]);
  assertHas(site.calls()[0], { "exception.type": "TypeError", "exception.message": "bad", "toolwatch.exception.cause": "RangeError: deeper\nstring: root" });
  assert.match(site.calls()[0]["exception.stacktrace"], /explode/);
  assert.equal(site.calls()[2]["exception.message"], "plain");
});

test("validation is its own dimension, and turns a failure into invalid_input", async (t) => {
  const { site, run } = await open(t);
  await run(async () => {
    const inputSchema = { type: "object", required: ["n"], properties: { n: { type: "integer" }, tags: { type: "array", items: { type: "string" } } } };
    await add("lax", () => "fine", { inputSchema });
    await add("throws", () => Promise.reject(new Error("no")), { inputSchema });
    await add("refuses", () => ({ error: "x", next_action: "ask" }), { inputSchema });
    await add("changes", (input) => void (input.n = input.n === 1 ? "one" : 1), { inputSchema });
    await add("free", () => "fine");
    await invoke("lax", { n: "x" });
    await invoke("lax", { n: 1, tags: '["a"]' });
    await invoke("throws", {});
    await invoke("throws", { n: 1, tags: '["a"]' });
    await invoke("refuses", { n: 1, tags: ["a", 2] });
    await invoke("changes", { n: 1 });
    await invoke("changes", { n: "one" });
    await invoke("free");
  });
  const told = (call) => [call.outcome, call.validation, call["toolwatch.validation.pointer"], call["toolwatch.validation.keyword"]].filter(Boolean).join(" ");
  assert.deepEqual(site.calls().map(told), [
    "ok failed /n type", "ok coerced", "invalid_input failed /n required", "thrown coerced",
    "invalid_input failed /tags/1 type", "ok passed", "ok failed /n type", "ok unchecked",
  ]);
});

test("at the default deadline a hung call misses, a slow one adds a late result, and a longer deadline is met", async (t) => {
  const { site, run } = await open(t, { init: () => ({ tools: { allowed: { deadlineMs: 60_000 } } }) });
  const answers = await run(async () => {
    const slow = () => sleep(12_000).then(() => "done");
    await Promise.all([add("hung", never), add("slow", slow), add("allowed", slow)]);
    void invoke("hung");
    return Promise.all([invoke("slow"), invoke("allowed")]);
  });
  assert.deepEqual(answers, ["done", "done"]);
  assert.deepEqual(outcomes(site).sort(), ["allowed: ok", "hung: deadline_missed", "slow: deadline_missed"]);
  const miss = site.calls().find((call) => call.tool === "slow");
  const [late, ...others] = site.named("late_result");
  assert.deepEqual(others, []);
  assertHas(late, { tool: "slow", traceId: miss.traceId, parentSpanId: miss.spanId, start: miss.start, "toolwatch.late.outcome": "ok", "toolwatch.read_only": false, "gen_ai.operation.name": undefined });
  assert.ok(miss.duration >= 9999.9 && miss.duration < late.duration && late.duration >= 11_999);
  assert.equal(site.calls().at(-1)["toolwatch.deadline_ms"], 60_000);
});

test("a lone hung call misses its deadline, after calls with a longer one and with a shorter", async (t) => {
  const init = () => ({ deadlineMs: 900, tools: { longer: { deadlineMs: 1_000_000 }, shorter: { deadlineMs: 600 } } });
  const { site, run } = await open(t, { init });
  for (const [round, earlier] of ["longer", "shorter"].entries()) {
    await run((name) => Toolwatch.wrap({ name, execute: async () => 1 }).execute({}), earlier);
    await run(() => void Toolwatch.wrap({ name: "hung", execute: never }).execute({}));
    await until(() => site.calls().length === 2 * round + 2);
  }
  assert.deepEqual(outcomes(site), ["longer: ok", "hung: deadline_missed", "shorter: ok", "hung: deadline_missed"]);
});

test("a signal that calls share cancels those still running, and callOf finds them afterwards", async (t) => {
  const { site, run } = await open(t);
  const parents = await run(async () => {
    const [shared, other] = [new AbortController(), new AbortController()];
    const call = (name, execute, input, { signal }) => Toolwatch.wrap({ name, execute }).execute(input, { signal });
    const inputs = [{}, {}];
    await call("settled", async () => 1, {}, shared);
    call("apart", never, {}, other);
    for (const input of inputs) call("hung", never, input, shared);
    shared.abort();
    return inputs.map((input) => Toolwatch.callOf(input).traceparent);
  });
  assert.deepEqual(outcomes(site), ["settled: ok", "hung: cancelled", "hung: cancelled"]);
  assert.deepEqual(parents, site.calls().slice(1).map((call) => `00-${call.traceId}-${call.spanId}-01`));
});

test("overlapping calls run and are recorded while the page's setTimeout throws, and later deadlines hold", async (t) => {
  const { site, run } = await open(t, { init: () => ({ deadlineMs: 900 }) });
  const answers = await run(async () => {
    const { execute } = Toolwatch.wrap({ name: "a", execute: async ({ n }) => n });
    const working = setTimeout;
    globalThis.setTimeout = () => null.timer;
    const calls = [1, 2, 3].map((n) => execute({ n }));
    globalThis.setTimeout = working;
    return Promise.all(calls);
  });
  assert.deepEqual(answers, [1, 2, 3]);
  assert.deepEqual(outcomes(site), Array(3).fill("a: ok"));
  await run(() => void Toolwatch.wrap({ name: "hung", execute: never }).execute({}));
  await until(() => site.calls().length === 4);
  assert.equal(outcomes(site)[3], "hung: deadline_missed");
});

test("a tool that blocks the thread past its deadline misses it", async (t) => {
  const { site, run } = await open(t, { init: () => ({ deadlineMs: 50 }) });
  await run(async () => {
    const block = () => {
      for (const end = performance.now() + 120; performance.now() < end; );
      throw new Error("too late");
    };
    await add("block", block, { annotations: { readOnlyHint: true } });
    await invoke("block");
  });
  assert.deepEqual(outcomes(site), ["block: deadline_missed"]);
  assertHas(site.named("late_result")[0], { "toolwatch.late.outcome": "thrown", "toolwatch.read_only": true });
});

test("the host's abort is a cancel, or a miss in the deadline's last 5%", async (t) => {
  const { site, run } = await open(t, { init: () => ({ deadlineMs: 1_000_000 }) });
  await run(async () => {
    const now = performance.now.bind(performance);
    const obeys = (_, { signal }) => new Promise((_, reject) => (signal.onabort = () => reject(signal.reason)));
    for (const [name, execute, age] of [["obeys", obeys, 0], ["runs_on", () => sleep(400), 0], ["early", never, 900_000], ["late", never, 960_000]]) {
      const caller = new AbortController();
      let seen;
      await add(name, (input, context) => {
        seen = new Promise((done) => context.signal.addEventListener("abort", () => setTimeout(done)));
        performance.now = () => now() + age;
        caller.abort();
        return execute(input, context);
      });
      await invoke(name, {}, { signal: caller.signal });
      await seen;
      performance.now = now;
    }
    await sleep(450);
  });
  assert.deepEqual(outcomes(site).sort(), ["early: cancelled", "late: deadline_missed", "obeys: cancelled", "runs_on: cancelled"]);
  assert.deepEqual(site.named("late_result"), []);
});

test("a tool that is unregistered while it runs is not stale, and is cancelled only by an abort error", async (t) => {
  const { site, run } = await open(t);
  await run(async () => {
    const endings = { returns: () => "ok", aborts: (signal) => signal.throwIfAborted(), throws: () => Promise.reject(new Error("x")) };
    for (const [name, ending] of Object.entries(endings)) {
      const life = new AbortController();
      await add(name, async () => (life.abort(), ending(life.signal)), {}, { signal: life.signal });
      await invoke(name);
    }
  });
  assert.deepEqual(outcomes(site), ["returns: ok", "aborts: cancelled", "throws: thrown"]);
});

test("a call outside its routes, or while not current, is stale and still runs", async (t) => {
  const init = () => ({ tools: { save: { routes: ["/places/:id", "/maps/*", "/app#/cart/:id", "/café.html"] }, pay: { isCurrent: () => globalThis.paying } } });
  const cases = [
    ["/places/7?x=1#top", "/places/:id"], ["/places/7/photos"], ["/places/"], ["/x/places/7"], ["/maps/a/b", "/maps/*"], ["/mapsx"],
    ["/app#/cart/3?y=2", "/app#/cart/:id"], ["/app#/home"], ["/app"], ["/café.html", "/café.html"], ["/caféxhtml"],
  ];
  const { site, run } = await open(t, { init });
  const answers = await run(async (paths) => {
    await add("save", () => "saved");
    await add("pay", () => Promise.reject(new Error("no form")));
    const answers = new Set();
    for (const path of paths) {
      history.pushState(0, "", path);
      answers.add(await invoke("save"));
    }
    await invoke("pay");
    globalThis.paying = true;
    await invoke("pay");
    return [...answers];
  }, cases.map(([path]) => path));
  assert.deepEqual(answers, ["saved"]);
  assert.deepEqual(site.calls().map((call) => call["url.template"] ?? call.outcome), [...cases.map(([, pattern]) => pattern ?? "stale"), "stale", "thrown"]);
  assert.ok(site.named("register").every((record) => record["toolwatch.scoped"]));
});

test("isCurrent is asked for each call, also outside the tool's routes", async (t) => {
  const { site, run } = await open(t);
  const asked = await run(() => {
    let asked = 0;
    Toolwatch.wrap({ name: "a", execute: () => 1 }, { routes: ["/elsewhere"], isCurrent: () => void asked++ }).execute({});
    return asked;
  });
  assert.equal(asked, 1);
  assertHas(site.calls()[0], { outcome: "stale", "exception.message": "called outside its routes" });
});

test("classify overrides the shape test, and one that throws is ignored", async (t) => {
  const { site, run } = await open(t, { init: () => ({ tools: { a: { classify: (_, input) => (input.fail ? input.no.such : input.say) } } }) });
  await run(async () => {
    await add("a", (input) => input.result);
    const error = { error: "x" };
    for (const input of [{ say: "ok", result: error }, { say: false, result: error }, { say: true, result: 1 }, { say: "handled", result: 1 }, { say: "stale" }, { result: error }, { fail: 1, result: error }]) {
      await invoke("a", input);
    }
  });
  assert.deepEqual(site.calls().map((call) => call.outcome), ["ok", "ok", "returned_error", "handled", "stale", "returned_error", "returned_error"]);
});

test("callOf finds the right one of overlapping calls, and its traceparent names the span", async (t) => {
  const { site, run } = await open(t);
  const [parent, , , , outside] = await run(async () => {
    const { callOf } = Toolwatch;
    await add("sync", () => callOf().traceparent);
    await add("slow", async (input, { signal }) => {
      await sleep(input.wait);
      callOf().stale("matches nothing after an await");
      if (input.say === "invalid") callOf(input).invalid("no such place");
      if (input.say === "stale") callOf(signal).stale("the list has changed");
      if (input.say === "expected") callOf(input).expected();
      return { error: "x" };
    });
    const slow = ["invalid", "stale", "expected"].map((say, index) => invoke("slow", { say, wait: 90 - 30 * index }));
    return [await invoke("sync"), ...(await Promise.all(slow)), callOf({}).traceparent];
  });
  const sync = site.calls().find((call) => call.tool === "sync");
  assert.equal(parent, `00-${sync.traceId}-${sync.spanId}-01`);
  assert.equal(outside, "");
  const told = site.calls().filter((call) => call !== sync).map((call) => `${call.outcome}: ${call["exception.message"]}`);
  assert.deepEqual(told.sort(), ["handled: x", "invalid_input: no such place", "stale: the list has changed"]);
});

test("the DevTools host path gives the same verdicts, and spans leave with no flush", async (t) => {
  const { site, page, context } = await open(t);
  const devtools = await context.newCDPSession(page);
  await devtools.send("WebMCP.enable");
  const frameId = (await devtools.send("Page.getFrameTree")).frameTree.frame.id;
  await page.evaluate(() => Promise.all([add("good", () => "fine"), add("hung", () => ((globalThis.began = true), never()))]));
  await devtools.send("WebMCP.invokeTool", { frameId, toolName: "good", input: {} });
  const { invocationId } = await devtools.send("WebMCP.invokeTool", { frameId, toolName: "hung", input: {} });
  await page.waitForFunction(() => globalThis.began);
  await devtools.send("WebMCP.cancelInvocation", { invocationId });
  await until(() => site.calls().length === 2);
  assert.deepEqual(outcomes(site), ["good: ok", "hung: cancelled"]);
});

test("formats are checked only where the app opts in, with either core", async (t) => {
  for (const [init, wanted] of [
    [() => ({}), ["passed", "passed"]],
    [() => ({ formats: true, tools: { b: { formats: false } } }), ["failed /on format", "passed"]],
    [() => ({ wasm: false, tools: { a: { formats: true } } }), ["failed /on format", "passed"]],
  ]) {
    const { site, run } = await open(t, { init });
    await run(async () => {
      const inputSchema = { type: "object", properties: { on: { type: "string", format: "date" } } };
      for (const name of ["a", "b"]) await add(name, () => 1, { inputSchema }).then(() => invoke(name, { on: "next Friday" }));
    });
    assert.deepEqual(site.calls().map((call) => [call.validation, call["toolwatch.validation.pointer"], call["toolwatch.validation.keyword"]].join(" ").trim()), wanted);
  }
});
