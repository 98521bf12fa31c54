// Registrations, and what the app sees of the SDK: nothing.
/* global add, invoke, sleep */

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, BARE_TAG, open, outcomes, TAG } from "./support/browser.mjs";
import { until } from "./support/site.mjs";

const states = (site) => site.named("register").map((record) => `${record.tool}: ${record["toolwatch.registration"]}`);

test("a page, a registration with its descriptor, and a withdrawal are reported", async (t) => {
  const { site, run } = await open(t);
  await run(() => {});
  const descriptor = { name: "find", description: "Finds.", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } };
  await run(async (descriptor) => {
    const life = new AbortController();
    await document.modelContext.registerTool({ ...descriptor, execute() {} }, { signal: life.signal });
    life.abort();
  }, descriptor);
  assert.deepEqual(site.spans.map((span) => span.name), ["toolwatch.page", "toolwatch.register", "toolwatch.unregister"]);
  assertHas(site.spans[0], { "toolwatch.host": "document", "toolwatch.wrapping": "patched" });
  assert.deepEqual(JSON.parse(site.spans[1]["toolwatch.descriptor"]), descriptor);
});

test("register, abort and register in one tick is one good registration", async (t) => {
  const { site, run } = await open(t);
  const answer = await run(async () => {
    const first = new AbortController();
    add("a", () => "old", {}, { signal: first.signal });
    first.abort();
    await add("a", () => "new");
    return invoke("a");
  });
  assert.equal(answer, "new");
  assert.deepEqual([...states(site), ...outcomes(site)], ["a: ok", "a: ok"]);
});

test("a duplicate name gives the app the host's error, handled or not, and one failed registration each", async (t) => {
  const { site, run, errors } = await open(t);
  const caught = await run(async () => {
    await add("a", () => "first");
    const error = await add("a", () => "second").catch((error) => error);
    void add("a", () => "third");
    await new Promise((done) => addEventListener("unhandledrejection", done));
    return [error instanceof DOMException, error.name, await invoke("a")];
  });
  assert.deepEqual(caught, [true, "InvalidStateError", "first"]);
  assert.deepEqual(states(site), ["a: ok", "a: failed", "a: failed"]);
  assert.equal(site.named("register")[1]["error.type"], "InvalidStateError");
  await until(() => errors.splice(0).length);
});

test("after 500 registrations of a name the newest runs, the rest are freed, and the descriptor went once a session", async (t) => {
  const { site, run, page } = await open(t);
  const answer = await run(async () => {
    globalThis.closures = [];
    let life;
    for (let round = 0; round < 500; round++) {
      life?.abort();
      life = new AbortController();
      const execute = () => round;
      globalThis.closures.push(new WeakRef(execute));
      await add("a", execute, {}, { signal: life.signal });
    }
    return invoke("a");
  });
  assert.equal(answer, "499");
  await until(async () => (await page.requestGC(), page.evaluate(() => globalThis.closures.filter((kept) => kept.deref()).length < 5)));
  await page.reload();
  await run(() => add("a", () => 1));
  assert.equal(site.named("register").length, 501);
  assert.equal(site.spans.filter((span) => span["toolwatch.descriptor"]).length, 1);
  assert.equal(new Set(site.spans.map((span) => span["session.id"])).size, 1);
});

test("a second copy and a second init add options and no spans, and an earlier tool is unmonitored", async (t) => {
  const { site, run } = await open(t, { html: `<script>add("early", () => 1)</script>${TAG}${TAG}` });
  await run(async () => {
    Toolwatch.init({ app: "other", tools: { late: { routes: ["/elsewhere"] } }, beforeSend: (record) => void (record.attributes.seen = true) });
    await document.modelContext.registerTool(Toolwatch.wrap({ name: "late", description: "d", execute: () => 1 }));
    await invoke("early");
    await invoke("late");
  });
  await until(() => states(site).length === 2);
  assert.deepEqual(outcomes(site), ["late: stale"]);
  assert.deepEqual(states(site).sort(), ["early: unmonitored", "late: ok"]);
  assert.equal(site.named("page").length, 1);
  assert.deepEqual([site.calls()[0].seen, site.calls()[0].resource["service.name"]], [true, "shop"]);
});

test("a page behaves the same with the SDK as without", async (t) => {
  const exercise = async () => {
    const seen = [];
    class Counter {
      #name = "counter";
      description = "Counts.";
      title = "Counter";
      get name() {
        return this.#name;
      }
      execute(...args) {
        seen.push([typeof this, args.length, args[0], Object.keys(args[1])]);
        return { count: 1 };
      }
    }
    const context = document.modelContext;
    const frozen = Object.freeze({ name: "frozen", description: "d", inputSchema: Object.freeze({ type: "object" }), execute: () => "cold" });
    let asked = 0;
    const lazy = { name: "lazy", description: "d", execute: () => ({ then: (done) => done(++asked) }) };
    for (const tool of [new Counter(), frozen, lazy, undefined, null, 5, {}, { name: "x", description: "d", execute: 1 }, { name: "a b", description: "d", execute() {} }]) {
      seen.push(await context.registerTool(tool).catch(String));
    }
    seen.push(await context.registerTool().catch(String), await context.registerTool.call({}, frozen).catch(String));
    seen.push(await invoke("counter", { by: [1] }), await invoke("frozen"), await invoke("lazy"), asked);
    const { writable, enumerable, configurable } = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(context), "registerTool");
    seen.push(context.registerTool.name, context.registerTool.length, writable, enumerable, configurable, Object.keys(context), "modelContext" in navigator);
    seen.push((await context.getTools()).map(({ name, title, description, inputSchema, annotations }) => ({ name, title, description, inputSchema, annotations })));
    return [seen, Object.keys(window).filter((key) => key !== "Toolwatch")];
  };
  const [plain, watched] = await Promise.all([open(t, { html: "" }), open(t)]);
  assert.deepEqual(await watched.run(exercise), await plain.page.evaluate(exercise));
  assert.deepEqual(outcomes(watched.site), ["counter: ok", "frozen: ok", "lazy: ok"]);
});

test("faults in hooks, inputs and results never reach the app", async (t) => {
  const { site, run } = await open(t, { html: BARE_TAG, webmcp: false });
  const same = await run(async () => {
    const fail = () => {
      throw new Error("hook");
    };
    Toolwatch.init();
    Toolwatch.init({ app: "shop", tools: { a: { isCurrent: fail, classify: fail, routes: 5, capture: { arguments: 5, result: true } } } });
    const inputSchema = { properties: { a: { properties: { b: { type: "string" } } } } };
    const tool = Toolwatch.wrap({ name: "a", inputSchema, execute: (input) => input });
    const revoked = Proxy.revocable({}, {});
    revoked.revoke();
    const trap = { a: Object.defineProperty({}, "b", { get: fail, enumerable: true }) };
    const inputs = [revoked.proxy, ...Array(300).fill(trap), Symbol(), undefined, { a: { b: 1 } }];
    await sleep(0);
    return inputs.every((input) => tool.execute(input) === input);
  });
  assert.equal(same, true);
  assert.equal(site.calls().length, 304);
  assertHas(site.calls().at(-1), { validation: "failed", "toolwatch.validation.pointer": "/a/b" });
});

test("a wrapped tool inside the app's own asynchronous wrapper is one call", async (t) => {
  const { site, run } = await open(t);
  await run(async () => {
    const inner = Toolwatch.wrap({ name: "a", execute: () => Toolwatch.callOf().expected() });
    await add("a", (input) => Promise.resolve().then(() => inner.execute(input)));
    await invoke("a");
  });
  assert.deepEqual(outcomes(site), ["a: handled"]);
});

test("a call has the page's current path, also where an element is named URL", async (t) => {
  const { site, run } = await open(t, { html: `${TAG}<form name="URL"></form>` });
  await run(async () => {
    await add("a", () => 1).then(() => invoke("a"));
    history.pushState(null, "", "/next");
    await invoke("a");
  });
  assert.deepEqual(site.calls().map((call) => call["url.path"]), ["/", "/next"]);
});
