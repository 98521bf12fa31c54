// What `toolwatch check` sends, and what it keeps to itself.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertCouldNotRun, assertFound, check, serveApp } from "./check/support.mjs";
import { startCollector } from "./support/collector.mjs";
import { eventually, scratch } from "./support/process.mjs";

const posts = (app) => app.requests.filter((request) => !request.startsWith("GET"));

describe("check", { concurrency: 2 }, () => {
  test("sends the scenario's calls alone, as synthetic, and silences the page's own SDK", async (t) => {
    const head = `<script src="/sdk.js" data-app="shop" data-release="1.4.2" data-environment="production"></script>`;
    const app = await serveApp(t, { file: "sound.js" }, { head });
    const config = `[apps.shop]\nkeys = ["pk_check_test"]\norigins = ["${new URL(app.url).origin}"]\n`;
    const collector = await startCollector({ config });
    t.after(() => collector.stop());

    const steps = [{ call: "forecast", input: { city: "Oslo", unit: "metric", days: 2 } }, { call: "place_order" }];
    const result = await check(app.url, ["--endpoint", collector.ingest, "--key", "pk_check_test"], { steps });
    assertFound(result, 0, []);
    assert.ok(result.report.calls.some(({ source, validation }) => source === "derived" && validation === "failed"));
    assert.deepEqual(posts(app), []);

    const query = "SELECT app, environment, release, device, tool, outcome, validation FROM calls ORDER BY tool";
    await collector.settle();
    const rows = await eventually("the calls", () => collector.sql(query).then((rows) => rows.length > 0 && rows));
    assert.deepEqual(rows, [
      ["shop", "synthetic", "1.4.2", "glasses", "forecast", "ok", "passed"],
      ["shop", "synthetic", "1.4.2", "glasses", "place_order", "ok", "unchecked"],
    ]);
    const moved = await serveApp(t, { source: "" }, { routes: { "/": (_, response) => response.writeHead(302, { location: app.url }).end() } });
    assertFound(await check(moved.url, ["--endpoint", collector.ingest, "--key", "pk_check_test\n"], { steps }), 0, []);
    const refused = await check(app.url, ["--endpoint", collector.ingest, "--key", "pk_wrong"], { steps });
    assertCouldNotRun(refused, /did not take the scenario's calls \(40[13]/);
  });

  test("sends a failure for a dead page, a missing tool and a wrong answer, and obeys the app's privacy hooks", async (t) => {
    const source = `
      import { init } from "@toolwatch/sdk";
      const beforeSend = ({ attributes }) => {
        if (attributes["gen_ai.tool.name"] === "private") return null;
        attributes["exception.message"] &&= attributes["exception.message"].replace("Ada", "someone");
        delete attributes["exception.stacktrace"];
      };
      init({ app: "shop", endpoint: location.origin, beforeSend, errorMessages: !location.search, sampleRate: 0, consent: false });
      write("greet", undefined, () => ({ error: "no account for Ada" }));
      write("private", undefined, () => "seen");
      write("total", undefined, () => "0 euros");`;
    const app = await serveApp(t, { source }, { routes: { "/down": (_, response) => response.writeHead(503).end("Down") } });
    const collector = await startCollector();
    t.after(() => collector.stop());
    const flags = ["--endpoint", collector.ingest, "--profile", "chrome", "--wait", "2s"];
    const greet = { call: "greet", expect: { outcome: "returned_error" } };
    const steps = [greet, { call: "private" }, { call: "total", expect: { contains: "12" } }, { call: "pay" }];

    assertFound(await check(app.url, flags, { steps }), 1, ["pay scenario_failed", "total scenario_failed"]);
    assertFound(await check(`${app.url}?quiet`, [...flags, "--app", "quiet"], { steps: [greet] }), 0, []);
    assertCouldNotRun(await check(`${app.url}down`, [...flags, "--app", "dead"], { steps: [{ go: "/" }, greet, greet] }), /answered 503/);

    await collector.settle();
    const { calls } = await collector.api("/api/v1/calls");
    assert.deepEqual(calls.map((call) => [call.app, call.tool, call.outcome, call.error_type, call.error_message ?? ""].join(" | ")).sort(), [
      "dead | greet | thrown | page_unavailable | The page did not load: the server answered 503",
      "quiet | greet | returned_error | tool_error | ",
      "shop | greet | returned_error | tool_error | no account for someone",
      "shop | pay | thrown | tool_missing | The tool is not registered",
      "shop | total | returned_error | unexpected_result | The answer was not what the scenario expects",
    ]);
    assert.doesNotMatch(JSON.stringify(calls), /Ada/);
  });

  test("names the origin of the calls after a sign-in, and never a password in --endpoint", async (t) => {
    const app = await serveApp(t, { file: "sound.js" });
    const html = (status, body) => (_, response) => response.writeHead(status, { "content-type": "text/html" }).end(body);
    const signIn = await serveApp(t, { source: "" }, { routes: { "/": html(200, `<a id="in" href="${app.url}">Sign in</a>`) } });
    const origins = [];
    const proxy = (request, response) => {
      origins.push(request.headers.origin);
      html(origins.length === 1 ? 502 : 200, "<h1>Hello</h1>")(request, response);
    };
    const { url } = await serveApp(t, { source: "" }, { routes: { "/v1/traces": proxy } });
    const flags = ["--endpoint", url.replace("//", "//user:hunter2@"), "--profile", "chrome", "--wait", "2s"];
    const steps = [{ call: "place_order" }];

    const failed = await check(signIn.url, flags, { steps: [{ click: "#in" }, ...steps] });
    assertCouldNotRun(failed, /did not take the scenario's calls \(502/);
    assert.deepEqual(origins, [new URL(app.url).origin]);
    const misdirected = await check(app.url, flags, { steps });
    assertCouldNotRun(misdirected, /--endpoint must name the ingest listener/);
    assert.doesNotMatch(JSON.stringify([failed, misdirected]), /hunter2/);
  });

  test("judges by the options of an SDK that the app bundles, which sends nothing", async (t) => {
    const source = `
      import { callOf, init } from "@toolwatch/sdk";
      const watch = init({ app: "shop", endpoint: location.origin, tools: { pay: { routes: ["/basket"] } } });
      write("pay", undefined, () => "paid");
      write("stock", undefined, () => (callOf().expected(), { error: "sold out" }));
      write("flush", undefined, () => watch.flush().then(() => "flushed"));`;
    const app = await serveApp(t, { source });
    const steps = [
      { call: "pay", expect: { outcome: "stale" } },
      { call: "stock", expect: { outcome: "handled" } },
      { call: "flush" },
    ];
    assertFound(await check(app.url, [], { steps }), 0, []);
    assert.deepEqual(posts(app), []);
  });

  test("stays signed in through the user's browser profile", async (t) => {
    const source = `
      if (location.pathname === "/sign-in") document.cookie = "user=1; max-age=600";
      if (document.cookie) write("orders", undefined, () => "none");`;
    const { url } = await serveApp(t, { source });
    const profile = ["--user-data-dir", scratch(), "--profile", "chrome"];
    assertFound(await check(`${url}sign-in`, profile), 0, []);
    assertFound(await check(url, profile), 0, []);
    assertFound(await check(url, ["--wait", "1s", "--profile", "chrome"]), 1, ["no_tools"]);
  });
});
