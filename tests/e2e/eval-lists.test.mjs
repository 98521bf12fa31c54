// `toolwatch eval --tools`: suites, providers, statistics and reports, with stand-ins for the providers.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertCouldNotRun, file, folder } from "./check/support.mjs";
import { calling, KEY, scripted, serveProvider } from "./eval/provider.mjs";
import { evaluate, toolsFile } from "./eval/support.mjs";
import { launchBrowser } from "./support/browser.mjs";

const tool = (name, properties = {}) => ({ name, description: `Does ${name}.`, inputSchema: { type: "object", properties } });
const tools = ["--tools", toolsFile([tool("find", { query: { type: "string" } }), tool("cart.add", { count: { type: "integer" } }), tool("show")])];
const models = (...names) => names.flatMap((name) => ["--model", name]);
const quiet = [{ name: "chat", say: "Hello", calls: [] }];

describe("eval", { concurrency: 2 }, () => {
  test("runs a suite of webmcp-evals through every provider, with no browser", async (t) => {
    const user = (content) => ({ role: "user", type: "message", content });
    const suite = [
      { name: "groups", messages: [user("Two hats")], expectedCall: [
        { functionName: "show", optional: true },
        { unordered: [
          { functionName: "find", arguments: { query: { $pattern: "(?i)^HATS?$" } }, mockOutput: { id: 7 }, result: { id: { $type: "number" } } },
          { functionName: "cart.add", arguments: { count: { $gte: 2 } } },
        ] },
      ] },
      { name: "history", expectedCall: [{ functionName: "show", arguments: null }], messages: [
        user("Add one"),
        { role: "model", type: "functioncall", name: "cart.add", arguments: { count: 1 } },
        { role: "user", type: "functionresponse", name: "cart.add", response: { result: "Added" } },
        { role: "model", type: "message", content: "Added." },
        user("Show it"),
      ] },
      { messages: [user("Hello")], expectedCall: null },
      { messages: [user("Hello")], expectedCall: { functionName: "find" } },
    ];
    const together = { calls: [["cart_add", { count: 2 }], ["find", { query: "hat", page: 1 }]] };
    const provider = await serveProvider(t, scripted({ "Two hats": [together], "Show it": [calling("cart_add"), calling("show")] }));
    const all = models("openai:a", "anthropic:b", "gemini:c", "ollama:d:7b");
    const { report, verdicts, evidence } = await evaluate(provider, file("evals.json", JSON.stringify(suite)), [...tools, ...all, "--browser", "/none", "--call", "show,shwo"]);

    assert.deepEqual(verdicts, Array(4).fill(["pass", "pass", "pass", "selection"]).flat(), evidence);
    assert.deepEqual(report.results.slice(0, 4).map((result) => result.case), ["groups", "history", "Hello", "Hello (case 4)"]);
    assert.deepEqual([...new Set(provider.asked.map(({ model }) => model))].sort(), ["a", "b", "c", "d:7b"]);
    assert.equal(provider.asked.filter(({ results }) => results[1] === '{"id":7}').length, 4);
    assert.equal(provider.asked.filter(({ results }) => results[0] === '{"result":"Added"}').length, 8);
    assert.deepEqual(report.notices, ["--call shwo allowed nothing: no trial had a tool of that name."]);
    assert.deepEqual(report.usage[1], { model: "anthropic:b", tokens: { input: 600, output: 60 } });
  });

  test("plays several turns, and judges arguments that are no JSON and a model that never stops", async (t) => {
    const provider = await serveProvider(t, ({ said, results }) => {
      if (said[0] === "Loop") return calling("show");
      if (results.length || said.at(-1) === "Add some") return { text: "How many?" };
      return calling("cart_add", said[0] === "Broken" ? '{"count": ' : { count: 3 });
    });
    const add = [{ tool: "cart.add", input: { count: 3 } }];
    const cases = [{ say: ["Add some", "Three"], calls: add }, { say: "Broken", calls: add }, { say: "Loop", reply: { max_words: 9 } }];
    const { verdicts, evidence } = await evaluate(provider, cases, [...tools, "--max-steps", "3"]);
    assert.deepEqual(verdicts, ["pass", "arguments", "reply"], evidence);
    assert.equal(provider.asked.filter(({ said }) => said[0] === "Loop").length, 3);
  });

  test("retries a provider's setbacks as they ask, and never counts one against a case", async (t) => {
    const setbacks = {
      limited: [{ status: 429, type: "rate_limit_error", headers: { "retry-after": "2" } }],
      busy: [{ status: 529, type: "overloaded_error" }, { status: 500 }],
      filtered: [{ filtered: true }],
      slow: ["hang"],
      refused: [{ status: 400, message: `prompt too long for ${KEY}` }],
    };
    const provider = await serveProvider(t, async ({ model }) => {
      const setback = setbacks[model].shift();
      if (setback === "hang") await sleep(6000);
      return setback?.status || setback?.filtered ? setback : { text: "Hi." };
    });
    const all = models("openai:limited", "anthropic:busy", "anthropic:filtered", "openai:slow", "openai:refused");
    const { code, report, evidence } = await evaluate(provider, quiet, [...tools, ...all, "--trials", "2", "--model-timeout", "5s"]);

    assert.equal(code, 0, evidence);
    assert.deepEqual(report.results.map(({ trials, passed }) => `${passed}/${trials}`), ["2/2", "2/2", "2/2", "2/2", "1/1"]);
    assert.deepEqual(report.results[4].not_run, ["openai:refused answered 400: prompt too long for [key]"]);
    const limited = provider.asked.filter(({ model }) => model === "limited");
    assert.ok(limited.at(-1).at - limited[0].at >= 2000);
    assert.ok(!evidence.includes(KEY));
  });

  test("keeps a trial that had failed before its provider did", async (t) => {
    const provider = await serveProvider(t, ({ results }) => (results.length ? { status: 400, message: "no" } : calling("show")));
    const { code, verdicts, evidence } = await evaluate(provider, quiet, tools);
    assert.deepEqual([code, verdicts], [1, ["selection"]], evidence);
  });

  test("could not run with a wrong key, a spent budget or no key, and stops asking", async (t) => {
    const provider = await serveProvider(t, () => ({ status: 429, type: "insufficient_quota", message: "Out of credit" }));
    const spent = await evaluate(provider, quiet, [...tools, "--trials", "9", "--jobs", "1"]);
    assertCouldNotRun(spent, /answered 429: Out of credit/);
    assert.deepEqual([provider.asked.length, spent.verdicts], [1, ["not run"]]);

    const wrong = await evaluate(provider, quiet, tools, { env: { OPENAI_API_KEY: "another-key-9876543210" } });
    assertCouldNotRun(wrong, /did not take the key in OPENAI_API_KEY/);
    assert.doesNotMatch(wrong.evidence, /another-key/);
    assertCouldNotRun(await evaluate(provider, quiet, [...tools, "--model", "gpt"]), /PROVIDER:NAME/);
    assertCouldNotRun(await evaluate(provider, [{ say: { de: "Hallo" }, calls: [] }], [...tools, "--language", "fr"]), /no case has a text/);
    assertCouldNotRun(await evaluate(provider, [{ say: "Hi", reply: { contains: { de: "Hafen" } } }], tools), /runs in en, but/);
  });

  test("runs trials side by side, and reports a fall only where it is beyond chance", async (t) => {
    let failing = 0, running = 0, most = 0;
    const provider = await serveProvider(t, async ({ results }) => {
      most = Math.max(most, ++running);
      await sleep(100);
      running--;
      return !results.length && failing-- > 0 ? calling("show") : { text: "Hi." };
    });
    const flags = [...tools, "--trials", "10"];
    const before = await evaluate(provider, quiet, flags);
    assert.deepEqual(before.report.summary, [{ model: "openai:small", profile: "meta", language: "en", trials: 10, passed: 10, low: 0.7225, high: 1 }]);
    assert.ok(most > 1 && most <= 4);

    flags.push("--baseline", file("baseline.json", before.stdout), "--min-pass");
    for (const [failures, minimum, code, regressions] of [[2, "0.8", 0, 0], [2, "90%", 1, 0], [6, "0", 1, 1]]) {
      failing = failures;
      const now = await evaluate(provider, quiet, [...flags, minimum]);
      assert.deepEqual([now.code, now.report.regressions.length], [code, regressions], now.evidence);
    }
  });

  test("writes reports in which a model's words stay text", async (t) => {
    const hostile = '</dd><img src=x>]]>&"\u001b[2J\nFAIL forged';
    const provider = await serveProvider(t, ({ model }) => ({ text: model === "good" ? "Paris" : hostile }));
    const [html, junit] = ["report.html", "junit.xml"].map((name) => join(folder(), "new", name));
    const cases = [{ name: "<b>capital</b>", say: { en: "Capital?", de: "Hauptstadt?" }, reply: { contains: "Paris" } }];
    const { code, stdout } = await evaluate(provider, cases, [...tools, ...models("openai:good", "openai:bad"), "--html", html, "--junit", junit], { json: false });
    assert.equal(code, 1);
    assert.match(stdout, /reply, in 1 trial: the reply does not contain "Paris"/);
    assert.ok(!stdout.includes("\u001b") && !/^FAIL forged/m.test(stdout));

    const browser = await launchBrowser();
    t.after(() => browser.close());
    const page = await browser.newPage();
    await page.setContent(readFileSync(html, "utf8"));
    const rows = await page.locator("tr").evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent.split(" ")[0])));
    assert.deepEqual(rows, [["Model", "en", "de"], ["openai:good", "1/1", "1/1"], ["openai:bad", "0/1", "0/1"]]);
    assert.equal(await page.locator("img, h3 b").count(), 0);
    const tests = await page.evaluate((xml) => {
      const all = new DOMParser().parseFromString(xml, "text/xml").querySelectorAll("parsererror, testcase");
      return [...all].map((one) => [one.getAttribute("name"), one.querySelector("failure")?.getAttribute("type") ?? "pass"].join(" "));
    }, readFileSync(junit, "utf8"));
    assert.deepEqual(tests, ["pass", "pass", "reply", "reply"].map((verdict) => `<b>capital</b> ${verdict}`));
  });
});
