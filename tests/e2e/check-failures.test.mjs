// Whatever goes wrong, `toolwatch check` ends with the cause and leaves no browser running.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertCouldNotRun, assertFound, check, file, folder, serveApp } from "./check/support.mjs";
import { serveSite } from "./support/browser.mjs";
import { eventually } from "./support/process.mjs";

const ping = `read("ping", undefined, () => "pong");`;

describe("check", { concurrency: 2 }, () => {
  test("with no browser, or a program that is none", async (t) => {
    const { url } = await serveApp(t, { source: ping });
    assertCouldNotRun(await check(url, [], { env: { PATH: folder() } }), /no browser found.*--browser/);
    assertCouldNotRun(await check(url, ["--browser", `${folder()}/chrome`]), /no browser at/);
    const broken = file("broken", "#!/bin/sh\necho libnss3 is missing >&2\n", { mode: 0o755 });
    assertCouldNotRun(await check(url, ["--browser", broken]), /did not start[^]*libnss3 is missing/);
  });

  test("with a browser that has no WebMCP", async (t) => {
    const { url } = await serveApp(t, { source: ping });
    assertCouldNotRun(await check(url, [], { flags: "--disable-blink-features=WebMCP" }), /has no WebMCP/);
  });

  test("with a page that is down, missing, silent or stuck", async (t) => {
    const site = await serveSite({ "/silent": () => {}, "/dropped": (request) => request.socket.destroy() });
    t.after(site.stop);
    assertCouldNotRun(await check(`${site.url}/dropped`), /could not open .*ERR_EMPTY_RESPONSE/);
    assertCouldNotRun(await check(`${site.url}/missing`), /could not open .*answered 404/);
    assertCouldNotRun(await check(`${site.url}/silent`, ["--timeout", "5s"]), /did not load within 5s/);
    const stuck = await serveApp(t, { source: "for (;;);" });
    assertCouldNotRun(await check(stuck.url, ["--timeout", "5s"]), /did not load within 5s/);
  });

  test("with a bad scenario file, before any browser starts", async (t) => {
    const { url } = await serveApp(t, { source: ping });
    for (const [contents, cause] of [
      ["steps:\n  - go: /\n  - cal: ping\n", /unknown field `cal`.* line 3/],
      ["steps:\n  - call: ping\n    expect:\n      outcom: ok\n", /unknown field `outcom`.* line 4/],
      ["steps:\n  - call: ping\n    expect: {outcome: fine}\n", /unknown variant `fine`.* line 3/],
      ["steps:\n  - call: ping\n    expect: {within: 200}\n", /expected a duration at line 3/],
      ["steps:\n  - go: /\n  - go: /\n    call: ping\n", /exactly one of.* line 3/],
      ["steps:\n  - click: #home\n", /quote one that starts with #.* line 2/],
      ["steps:\n  - go: /\n    expect: {}\n", /belong to a `call` step.* line 2/],
      ['{"steps": [\n{"call": "ping"},\n{"gon": "ping"}]}', /unknown field `gon`.* line 3/],
      ["steps: []", /no steps/],
    ]) {
      const scenario = file("scenario.yaml", contents);
      assertCouldNotRun(await check(url, ["--scenario", scenario], { env: { PATH: folder() } }), cause);
    }
  });

  test("with a tool that hangs, and goes on to the next", async (t) => {
    const { url } = await serveApp(t, { source: `read("hangs", undefined, () => new Promise(() => {})); ${ping}` });
    const result = await check(url);
    assertFound(result, 1, ["hangs deadline_missed", "hangs ignores_cancellation"]);
    assert.deepEqual(result.report.calls.map(({ outcome }) => outcome), ["deadline_missed", "ok"]);
    assert.ok(result.report.calls[0].duration_ms >= 10_000);
  });

  test("with tools that block the page, leave it, open a dialog or cut an emoji", async (t) => {
    const source = `
      read("spins", undefined, () => { for (;;); });
      read("leaves", undefined, () => new Promise(() => location.assign("/elsewhere")));
      read("asks", undefined, () => String(confirm("Sure?")));
      read("cuts", undefined, () => "😀".slice(0, 1), "Half an emoji: " + "😀".slice(0, 1));`;
    const { url } = await serveApp(t, { source });
    const result = await check(url, ["--profile", "chrome", "--timeout", "6s"]);
    assertFound(result, 1, ["spins deadline_missed", "leaves navigates_during_call"]);
    assert.deepEqual(result.report.calls.map(({ outcome }) => outcome), ["deadline_missed", "abandoned", "ok", "ok"]);
  });

  test("with a tool that crashes the tab, and still reports", async (t) => {
    const { url } = await serveApp(t, { source: `${ping} read("hoards", undefined, () => { for (const all = []; ; ) all.push(Array(1e5).fill(0.5)); }); read("last", undefined, () => 1);` });
    const result = await check(url, ["--profile", "chrome"], { flags: "--js-flags=--max-old-space-size=64" });
    assertFound(result, 1, ["hoards call_failed"]);
    assert.deepEqual(result.report.tools.map(({ skipped }) => skipped), [null, "it crashed the tab", "an earlier tool crashed the tab"]);
  });

  test("without the password in its address, and without calling a tool whose hint is the text false", async (t) => {
    const source = `${ping} document.modelContext.registerTool({ name: "pay", description: "Pays.", annotations: { readOnlyHint: "false" }, execute: () => "paid" });`;
    const routes = { "/gone": (_, response) => response.writeHead(404).end("Gone") };
    const url = (await serveApp(t, { source }, { routes })).url.replace("//", "//ann:hunter2@");
    const [found, missing] = [await check(url, ["--profile", "chrome"]), await check(`${url}gone`)];
    assert.deepEqual(found.report.calls.map(({ tool }) => tool), ["ping"]);
    assert.doesNotMatch(JSON.stringify([found, missing]), /hunter2/);
  });

  test("when it is interrupted", async (t) => {
    const app = await serveApp(t, { source: `read("hangs", undefined, () => fetch("/hang"))` }, { routes: { "/hang": () => {} } });
    const started = (child) => eventually("the call", () => app.requests.includes("GET /hang")).then(() => child.kill("SIGINT"));
    assertCouldNotRun(await check(app.url, [], { started }), /interrupted/);
  });

  test("when it is killed while a tool holds the page", async (t) => {
    const app = await serveApp(t, { source: `read("spins", undefined, async () => { await fetch("/spin"); for (;;); })` });
    const started = (child) => eventually("the call", () => app.requests.includes("GET /spin")).then(() => child.kill("SIGKILL"));
    assert.equal((await check(app.url, [], { started })).code, null);
  });

  test("with an --endpoint that answers 200 but is no collector", async (t) => {
    const { url } = await serveApp(t, { source: ping });
    const result = await check(url, ["--profile", "chrome", "--endpoint", url], { steps: [{ call: "ping" }] });
    assertCouldNotRun(result, /answered 200 OK, and not in OTLP/);
  });

  test("on plain HTTP, where the page gets no WebMCP", async (t) => {
    const { url } = await serveApp(t, { source: ping });
    const flags = "--host-resolver-rules='MAP * 127.0.0.1'";
    const result = await check(url.replace("127.0.0.1", "shop.test"), ["--wait", "1s"], { flags });
    assertFound(result, 1, ["no_tools", "not_https"]);
  });

  test("where a polyfill captures a tool, and --call names one that is not there", async (t) => {
    const source = `${ping}
      Object.defineProperty(document, "modelContext", { value: { registerTool() {} } });
      Toolwatch.init({ app: "shop", endpoint: location.origin });
      read("captured", undefined, () => "unheard");`;
    const result = await check((await serveApp(t, { source })).url, ["--call", "pnig"]);
    assertFound(result, 2, ["captured registration_captured"]);
    assert.match(result.stderr, /--call pnig: the page registered no such tool/);
  });
});
