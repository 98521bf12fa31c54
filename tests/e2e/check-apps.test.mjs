// `toolwatch check` finds every planted fault, and nothing in a sound app.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertFound, check, serveApp } from "./check/support.mjs";

const visitBasket = (tool) => [{ gone: tool }, { go: "/basket" }, { present: tool }, { go: "/" }, { gone: tool }];

describe("check", { concurrency: 2 }, () => {
  test("reports nothing on a sound app, and leaves tools that write alone", async (t) => {
    const app = await serveApp(t, { file: "sound.js" }, { headers: { "content-security-policy": "default-src 'self'" } });
    const input = { city: "Oslo", unit: "metric", days: 2 };
    const steps = [
      { call: "forecast", input, expect: { result: { degrees: 21 }, contains: "Oslo", within: "9s" } },
      { call: "forecast", input: { ...input, days: 9 }, expect: { outcome: "invalid_input" } },
      { open: "/basket" },
      { call: "empty_basket", expect: { result: "emptied" } },
      { click: "#home" },
      ...visitBasket("empty_basket"),
    ];
    const result = await check(app.url, [], { steps });
    assertFound(result, 0, []);
    assert.equal(result.report.steps.filter(({ passed }) => passed).length, steps.length);
    const derived = Object.fromEntries(result.report.tools.map((tool) => [tool.name, tool.derived_calls]));
    assert.deepEqual(derived, { forecast: 11, slow_total: 2, place_order: 0, empty_basket: 0 });
    assert.ok(!app.requests.includes("GET /ordered"));
    assert.equal(/without its sandbox/.test(result.stderr), process.getuid() === 0);
  });

  test("keeps the page's Content Security Policy in force", async (t) => {
    const source = `read("stock", undefined, async () => (await fetch("/stock")).status);`;
    for (const [policy, code, found] of [["default-src 'self'", 0, []], ["script-src 'self'; connect-src 'none'", 1, ["stock call_failed"]]]) {
      const app = await serveApp(t, { source }, { headers: { "content-security-policy": `${policy}; report-uri /report` } });
      assertFound(await check(app.url, ["--profile", "chrome"]), code, found);
      if (code === 0) assert.ok(!app.requests.includes("POST /report"), "the check itself broke the policy");
    }
  });

  test("finds every fault planted in plain tools", async (t) => {
    const app = await serveApp(t, { file: "faulty.js" });
    assertFound(await check(app.url, [], { steps: visitBasket("outlives_basket") }), 1, [
      "reload reserved_name",
      "bad name invalid_name",
      "bad name registration_failed",
      "hidden_enum constraint_dropped",
      "offers_example example_in_description",
      "takes_any_unit accepts_invalid_input",
      "takes_any_count accepts_invalid_input",
      "takes_no_city accepts_invalid_input",
      "takes_any_type accepts_invalid_input",
      "crashes_without_city crashes_on_invalid_input",
      "always_crashes call_failed",
      "needs_real_array non_scalar_parameter",
      "needs_real_array stringified_input_mishandled",
      "counts_letters non_scalar_parameter",
      "counts_letters stringified_input_mishandled",
      "takes_both_forms non_scalar_parameter",
      "ignores_abort ignores_cancellation",
      "flags_error is_error_ignored",
      "returns_image content_ignored",
      "outlives_basket scenario_failed",
      "too_many_tools",
      "breaks_without_webmcp",
    ]);
  });

  test("drops Meta's rules under the chrome profile", async (t) => {
    const app = await serveApp(t, { file: "faulty.js" });
    const result = await check(app.url, ["--profile", "chrome"]);
    assert.deepEqual([...new Set(result.report.findings.map(({ rule }) => rule))].sort(), [
      "accepts_invalid_input",
      "call_failed",
      "crashes_on_invalid_input",
      "ignores_cancellation",
      "invalid_name",
      "registration_failed",
    ]);
  });

  test("sees a refusal that use-webmcp-tool has put in an envelope", async (t) => {
    const source = `import { createElement as h } from "react";
      import { createRoot } from "react-dom/client";
      import { useWebMCP } from "use-webmcp-tool";
      const tool = { description: "Reads the forecast.", inputSchema: object({ city: text("A city's name.") }), annotations: { readOnlyHint: true } };
      function App() {
        useWebMCP({ ...tool, name: "forecast", execute: ({ city }) => (typeof city === "string" ? { degrees: 21 } : { ok: false, error: "city is required" }) });
        useWebMCP({ ...tool, name: "lax", description: "Reads the tides.", execute: () => ({ metres: 2 }) });
        return "Weather";
      }
      createRoot(document.body.appendChild(document.createElement("div"))).render(h(App));`;
    const app = await serveApp(t, { source });
    assertFound(await check(app.url, ["--profile", "chrome"]), 1, ["lax accepts_invalid_input"]);
  });

  test("reports nothing on sound assistant-ui tools", async (t) => {
    const app = await serveApp(t, { file: "assistant-ui.js" });
    const call = { call: "forecast", input: { city: "Oslo", unit: "c" }, expect: { result: { city: "Oslo" } } };
    const steps = [call, ...visitBasket("empty_basket")];
    const result = await check(app.url, ["--call", "forecast,slow_total"], { steps });
    assertFound(result, 0, []);
    const outcomes = new Set(result.report.calls.map(({ outcome }) => outcome));
    assert.deepEqual([...outcomes], ["ok", "invalid_input", "cancelled"]);
  });

  test("finds every fault planted in assistant-ui tools", async (t) => {
    const app = await serveApp(t, { file: "assistant-ui.js" });
    const named = "takes_anything,crashes_without_city,needs_real_array,always_crashes,ignores_abort";
    assertFound(await check(`${app.url}?faulty`, ["--call", named], { steps: visitBasket("empty_basket") }), 1, [
      "goBack reserved_name",
      "hidden_range constraint_dropped",
      "takes_anything accepts_invalid_input",
      "crashes_without_city crashes_on_invalid_input",
      "needs_real_array non_scalar_parameter",
      "needs_real_array stringified_input_mishandled",
      "always_crashes call_failed",
      "always_crashes is_error_ignored",
      "ignores_abort ignores_cancellation",
      "empty_basket scenario_failed",
    ]);
  });

  test("emulates the glasses' screen, user agent, strings and network", async (t) => {
    const source = `write("device", undefined, async ({ list }) => {
      const start = performance.now();
      await (await fetch("/large")).text();
      const glasses = ["Greatwhite", "; wv)"].every((mark) => navigator.userAgent.includes(mark));
      return { glasses, size: [innerWidth, innerHeight], list, slow: performance.now() - start > 800 };
    })`;
    const app = await serveApp(t, { source }, { routes: { "/large": (_, response) => response.end("x".repeat(62_500)) } });
    const steps = (result) => [{ call: "device", input: { list: [1] }, expect: { result } }];
    const glasses = { glasses: true, size: [600, 600], list: "[1]", slow: true };
    assertFound(await check(app.url, ["--slow"], { steps: steps(glasses) }), 0, []);
    assertFound(await check(app.url, ["--profile", "chrome"], { steps: steps({ glasses: false, list: [1] }) }), 0, []);
  });

  test("calls a form, and a tool that answers before it leaves the page", async (t) => {
    const source = `
      document.body.innerHTML = '<form toolname="find" tooldescription="Finds." toolautosubmit><input name="q" toolparamdescription="What to find." required></form>';
      document.forms[0].onsubmit = (event) => (event.preventDefault(), event.respondWith(Promise.resolve("found")));
      write("show", object({ id: text("The order.") }), ({ id }) => {
        if (typeof id !== "string") throw new Error("id is required");
        location.assign("/order");
        return "showing";
      });`;
    const steps = [
      { call: "find", expect: { outcome: "invalid_input" } },
      { call: "find", input: { q: "tea" }, expect: { result: "found" } },
    ];
    // The browser drops the answer if the next page arrives first.
    const slowly = (_, response) => setTimeout(() => response.writeHead(302, { location: "/?order" }).end(), 500);
    const app = await serveApp(t, { source }, { routes: { "/order": slowly } });
    const result = await check(app.url, ["--call", "show"], { steps });
    assertFound(result, 0, []);
    // On a busy machine, the first call is slow enough to be tried with a cancel too.
    assert.ok(result.report.tools.find(({ name }) => name === "show").derived_calls >= 3);
  });

  test("sees through a polyfill that mirrors its tools into the browser", async (t) => {
    const source = `import "@mcp-b/global"; read("lax", object({ city: text("The city.") }), () => ({ content: [] }));`;
    assertFound(await check((await serveApp(t, { source })).url), 1, ["lax accepts_invalid_input"]);
  });

  test("says which expectation failed, and stops once it has lost its way", async (t) => {
    const app = await serveApp(t, { file: "sound.js" });
    const input = { city: "Oslo", unit: "metric", days: 2 };
    const steps = [
      { call: "forecast" },
      { call: "forecast", input, expect: { result: { degrees: 5 } } },
      { call: "forecast", input, expect: { contains: "Bergen" } },
      { call: "slow_total", expect: { within: "1s" } },
      { present: "forcast" },
      { click: "#absent" },
      { call: "place_order" },
    ];
    const { code, stdout } = await check(app.url, ["--wait", "2s"], { steps, json: false });
    assert.equal(code, 1);
    assert.match(stdout, /Step 1 .*expected the outcome ok, got invalid_input: Which city/);
    assert.match(stdout, /Step 2 .*"degrees":5.*got .*"degrees":21/);
    assert.match(stdout, /Step 3 .*containing "Bergen"/);
    assert.match(stdout, /Step 4 .*within 1s, but it took/);
    assert.match(stdout, /Step 5 .*not registered .*"forecast"/);
    assert.match(stdout, /Step 6 .*no element matches/);
    assert.match(stdout, /3 tools: 6 errors, 0 warnings\n$/);
    assert.ok(!app.requests.includes("GET /ordered"));
  });
});
