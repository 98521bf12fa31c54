// What is sent of an error, and the app's say in it.
/* global add, invoke, never, sleep */

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, open, outcomes, TAG } from "./support/browser.mjs";
import { until } from "./support/site.mjs";

const everything = (site) => site.requests.map(({ body }) => body).join();
const column = (site, key) => site.calls().map((call) => call[key]);

/** Gives the page `throwEach`, which has a tool throw each value in turn. */
function before() {
  globalThis.throwEach = async (values) => {
    await add("tool", () => Promise.reject(values.shift()));
    while (values.length) await invoke("tool");
  };
}

test("thrown values that are no errors are told apart, and show no other member", async (t) => {
  const { site, run } = await open(t, { before });
  await run(async () => {
    const image = new Image();
    const failed = await new Promise((done) => Object.assign(image, { onerror: done, src: "data:MARKER" }));
    const circular = { code: "LOOP" };
    circular.error = circular;
    await globalThis.throwEach([
      { code: "CARD_DECLINED", card: "MARKER" },
      { code: 4001, message: "User rejected", data: "MARKER" },
      { status: 503, body: "MARKER" },
      new Response("MARKER", { status: 404 }),
      new Response("MARKER", { status: 500 }),
      failed,
      new CloseEvent("close", { code: 1006 }),
      new CustomEvent("refused", { detail: "MARKER" }),
      [{ message: "Too short", input: "MARKER" }],
      circular,
      { name: "MARKER" },
      { get message() { throw new Error("getter"); } },
      404,
    ]);
  });
  assert.deepEqual(site.calls().map((call) => `${call["error.type"]} / ${call["exception.message"]}`), [
    "Object / CARD_DECLINED", "Object / User rejected (code 4001)", "Object / status 503", "Response / HTTP 404", "Response / HTTP 500",
    "Event / error event on HTMLImageElement", "CloseEvent / close event: code 1006", "CustomEvent / refused event", "Array / Too short",
    "Object / LOOP", "Object / undefined", "Object / undefined", "number / 404",
  ]);
  assert.doesNotMatch(everything(site), /MARKER/);
});

test("causes are a line each, from the outermost to the root, and an error's code is kept", async (t) => {
  const { site, run } = await open(t, { before });
  await run(() => {
    const saving = (cause) => new Error("Save failed", { cause });
    const loop = saving();
    loop.cause = new TypeError("again", { cause: loop });
    return globalThis.throwEach([
      saving(new TypeError("Failed to fetch /api?key=MARKER")),
      saving(new DOMException("Full", "QuotaExceededError")),
      saving(new Error("two\n  lines", { cause: { code: "E_LOCKED", owner: "MARKER" } })),
      saving(new Response("", { status: 502 })),
      saving(new Error("x".repeat(5000), { cause: new RangeError() })),
      saving(Object.assign(new Error("socket hang up"), { code: "ECONNRESET" })),
      new AggregateError([new RangeError("first"), new Error("second")], "All failed"),
      loop,
      [1, 2, 3, 4, 5, 6].reduce(saving, "root"),
      Object.assign(new Error("Request failed"), { code: "ERR_BAD_RESPONSE", response: { status: 503, data: "MARKER" } }),
      new DOMException("Too slow", "TimeoutError"),
    ]);
  });
  assert.deepEqual(column(site, "toolwatch.exception.cause"), [
    "TypeError: Failed to fetch /api", "QuotaExceededError: Full", "Error: two lines\nObject: E_LOCKED", "Response: HTTP 502",
    `Error: ${"x".repeat(393)}\nRangeError`, "Error: ECONNRESET: socket hang up", "RangeError: first", "TypeError: again",
    Array(5).fill("Error: Save failed").join("\n"), undefined, undefined,
  ]);
  assert.deepEqual(column(site, "toolwatch.exception.code").slice(-3), [undefined, "ERR_BAD_RESPONSE 503", undefined]);
  assert.doesNotMatch(everything(site), /MARKER/);
});

test("a long message or address leaves room for the stack's frames", async (t) => {
  const html = `${TAG}<script>function inline(work) { return work(); }</script>`;
  const { site, run } = await open(t, { before, html, path: `/?state=${"MARKER".repeat(1000)}` });
  await run(async () => {
    const { make } = await import(`data:text/javascript,export const make = () => new Error("short"); /* ${"MARKER ".repeat(9000)}*/`);
    const makers = [make, () => new Error("a line\n".repeat(2000)), () => globalThis.inline(() => new Error("short"))];
    await globalThis.throwEach(makers.map(function checkout(maker) { return maker(); }));
  });
  assert.deepEqual(column(site, "exception.stacktrace").map((stack) => stack.includes("at checkout")), [true, true, true]);
  assert.doesNotMatch(everything(site), /MARKER/);
});

/** The text with each marked part in angle brackets. */
function marked(text, ranges) {
  const bytes = Buffer.from(text);
  const cuts = [0, ...(ranges?.split(/[-,]/).map(Number) ?? [])];
  return cuts.map((from, index) => `${index % 2 ? "<" : ""}${bytes.subarray(from, cuts[index + 1])}${index % 2 ? ">" : ""}`).join("");
}
const markedMessages = (site) => site.calls().map((call) => marked(call["exception.message"], call["toolwatch.exception.message.arguments"]));

test("the parts of a message that are arguments are marked, and no argument is sent", async (t) => {
  const cases = [
    [{ city: "Oslo", note: "MARKER" }, "No forecast for <Oslo>"],
    [{ city: " são paulo " }, "🌧 No forecast for <São Paulo>, says <SÃO PAULO>"],
    [{ city: "İzmir", unit: "kelvin" }, "<İzmir> has no <kelvin>"],
    [{ city: "東京" }, "<東京>の天気予報はありません"],
    [{ files: [{ name: "tax (1).pdf" }] }, 'Cannot attach "<tax (1).pdf>"'],
    [{ files: '["a.txt","b.txt"]' }, "Cannot attach <a.txt> or <b.txt>"],
    [{ q: 'say "hi"' }, 'Bad query "<say \\"hi\\">"'],
    [{ q: "red shoes" }, "GET /search/<red%20shoes> failed"],
    [{ from: "New York", to: "York" }, "No train from <New York> to <York>"],
    [{ seats: 9, row: 404 }, "No <9> seats in row <404> of 19"],
    [{ limit: 500 }, "Request failed with status code 500"],
    [{ q: "cast", size: "a", kind: "stock", on: true, none: "" }, "Not a forecast: out_of_stock is true"],
    [{ half: "x\ud83d", city: "Rome" }, "Not in <Rome>"],
  ];
  const { site, run } = await open(t);
  await run(async (cases) => {
    let message;
    const { execute } = Toolwatch.wrap({ name: "tool", execute: () => ({ error: message }) });
    for (const [input, wanted] of cases) {
      message = wanted.replace(/[<>]/g, "");
      execute(input);
    }
    await add("long", ({ text }) => Promise.reject(new Error(`Cannot post ${text}`, { cause: new Error(`No room for ${text.length}`) })));
    await invoke("long", { text: "word ".repeat(400), length: 2000 });
    await add("link", ({ url }) => Toolwatch.callOf().invalid(`Cannot open ${url}`));
    await invoke("link", { url: "https://example.com/a?key=MARKER" });
  }, cases);
  assert.deepEqual(markedMessages(site), [
    ...cases.map(([, wanted]) => wanted),
    `Cannot post <${"word ".repeat(400).slice(0, 1012)}>`,
    "Cannot open <https://example.com/a>",
  ]);
  const long = site.calls().at(-2);
  assert.equal(marked(long["toolwatch.exception.cause"], long["toolwatch.exception.cause.arguments"]), "Error: No room for <2000>");
  assert.doesNotMatch(everything(site), /MARKER/);
});

test("arguments are marked in the message as beforeSend left it", async (t) => {
  const init = () => ({
    beforeSend({ attributes }) {
      attributes["exception.message"] &&= attributes["exception.message"].replace("MARKER", "someone else");
    },
  });
  const { site, run } = await open(t, { init });
  await run(() => add("a", ({ who, city }) => ({ error: `${who} is not in ${city}` })).then(() => invoke("a", { who: "MARKER", city: "Oslo" })));
  assert.deepEqual(markedMessages(site), ["someone else is not in <Oslo>"]);
  assert.doesNotMatch(everything(site), /MARKER/);
});

test("the app's classify sees every tool's results and throws, after the tool's own", async (t) => {
  const init = () => {
    globalThis.BadArgument = class BadArgument extends Error {};
    globalThis.asked = [];
    return {
      classify(value, input, { tool, thrown }) {
        globalThis.asked.push(`${tool} ${thrown} ${input.n}`);
        if (value instanceof globalThis.BadArgument) return "invalid_input";
        if (value?.why === "signed_out") return "handled";
        if (tool === "broken_hook") throw new Error("hook");
        if (tool === "forgiven") return "ok";
        return value?.state === "broken";
      },
      tools: { own: { classify: () => "stale" }, own_silent: { classify() {} }, own_throws: { classify: () => "ok" } },
    };
  };
  const { site, run } = await open(t, { init });
  const [answers, asked] = await run(async () => {
    const refuse = () => ({ ok: false, why: "signed_out" });
    const crash = () => Promise.reject(new TypeError("crash"));
    const tools = {
      refuses: refuse,
      bad_argument: () => Promise.reject(new globalThis.BadArgument("no such size")),
      crashes: crash,
      custom: () => ({ state: "broken" }),
      overruled: () => ({ ok: false, error: "cancelled" }),
      forgiven: crash,
      broken_hook: () => ({ error: "x" }),
      own: refuse,
      own_silent: refuse,
      own_throws: crash,
    };
    const answers = [];
    for (const [name, execute] of Object.entries(tools)) answers.push(await add(name, execute).then(() => invoke(name, { n: 1 })));
    return [answers, globalThis.asked];
  });
  assert.deepEqual(outcomes(site), [
    "refuses: handled", "bad_argument: invalid_input", "crashes: thrown", "custom: returned_error", "overruled: ok",
    "forgiven: ok", "broken_hook: returned_error", "own: stale", "own_silent: handled", "own_throws: thrown",
  ]);
  assert.deepEqual(asked.slice(0, 2), ["refuses false 1", "bad_argument true 1"]);
  assert.equal(asked.length, 9);
  assert.match(answers[5], /^failed/);
  assertHas(site.calls()[0], { "exception.message": "signed_out" });
  assertHas(site.calls()[1], { "error.type": "invalid_input", "exception.type": "BadArgument", "exception.message": "no such size" });
  assertHas(site.calls()[5], { status: undefined, "error.type": undefined, "exception.message": undefined });
});

/** Gives the page `crash`, which raises an uncaught error and waits for it. */
function crashing() {
  globalThis.crash = (message) => {
    setTimeout(function render() {
      throw new TypeError(message);
    });
    return sleep(30);
  };
}

test("a few of the page's errors during a call that is not ok become its events", async (t) => {
  const { site, run, errors } = await open(t, { before: crashing });
  await run(async () => {
    const { crash } = globalThis;
    const tools = {
      fine: () => crash("during a success"),
      quiet: () => ({ error: "x" }),
      at_once: () => (reportError(new RangeError("at once")), { error: "x" }),
      rejection: async () => {
        const heard = new Promise((done) => addEventListener("unhandledrejection", done));
        document.body.append(Object.assign(new Image(), { src: "data:," }));
        document.body.append(Object.assign(document.createElement("script"), { text: `Promise.reject(new Error("unheard"))` }));
        await heard;
        return { error: "x" };
      },
      storm: async () => {
        for (const message of ["a", "a", "b", "c", "d"]) await crash(message);
        throw new Error("own");
      },
    };
    for (const [name, execute] of Object.entries(tools)) {
      await add(name, execute).then(() => invoke(name));
      await crash("between calls");
    }
  });
  errors.splice(0);
  assert.deepEqual(site.calls().map((call) => call.events?.map((event) => event["exception.message"])), [undefined, undefined, ["at once"], ["unheard"], ["a", "b", "c"]]);
  const storm = site.calls().at(-1);
  assertHas(storm.events[1], { name: "toolwatch.page_error", "exception.type": "TypeError" });
  assert.match(storm.events[1]["exception.stacktrace"], /render/);
  assert.ok(storm.events[1].time > storm.start + 50 && storm.events[1].time < storm.start + storm.duration);
  assert.equal(storm["exception.message"], "own");
});

test("page errors obey errorMessages and beforeSend", async (t) => {
  const scrubbing = () => ({
    beforeSend({ attributes }) {
      if (attributes["exception.message"] === "MARKER dropped") return null;
      delete attributes["exception.stacktrace"];
      attributes["exception.message"] &&= attributes["exception.message"].replace("MARKER", "hidden");
    },
  });
  for (const [init, wanted] of [[() => ({ errorMessages: false }), undefined], [scrubbing, ["hidden kept"]]]) {
    const { site, run, errors } = await open(t, { before: crashing, init });
    await run(() => add("a", () => globalThis.crash("MARKER kept").then(() => globalThis.crash("MARKER dropped")).then(() => ({ ok: false }))).then(() => invoke("a")));
    errors.splice(0);
    assert.deepEqual(site.calls()[0].events?.map((event) => event["exception.message"]), wanted);
    assert.doesNotMatch(everything(site), /MARKER/);
  }
});

test("a call that waits for the next visit keeps its page errors", async (t) => {
  const { site, page, run, errors } = await open(t, { before: crashing });
  site.status = 503;
  await run(async () => {
    await add("a", never);
    void invoke("a");
    await sleep(200);
    await globalThis.crash("before leaving");
  });
  errors.splice(0);
  await page.goto(`${site.url}/blank`);
  await until(() => site.requests.some(({ spans }) => spans.some((span) => span.outcome)) || page.evaluate(() => localStorage.length));
  site.status = 200;
  await page.goto(site.url);
  const call = await until(() => site.calls()[0]);
  assert.deepEqual([call.outcome, call.events[0]["exception.message"]], ["abandoned", "before leaving"]);
});
