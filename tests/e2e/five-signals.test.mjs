// The main job with no mock in it: Chromium's WebMCP, the SDK, the collector, ClickHouse and Prometheus.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { agentFor, launchBrowser } from "./support/browser.mjs";
import { startDemo } from "./support/collector.mjs";
import { eventually } from "./support/process.mjs";
import { startPrometheus } from "./support/prometheus.mjs";

let demo, prometheus, browser, answers, calls;
const pageErrors = [];

before(async () => {
  demo = await startDemo();
  prometheus = await startPrometheus(demo.admin);
  browser = await launchBrowser();
  const page = await browser.newPage();
  page.on("pageerror", (error) => pageErrors.push(error));
  await page.goto(`${demo.app}/?coupon=private-marker`);
  const agent = await agentFor(page);
  const call = async (fault, tool, input) => {
    await page.selectOption("#fault", fault);
    return agent.call(tool, input);
  };
  answers = {
    ok: await call("none", "get_directions", { id: "hill-garden" }),
    invalid: await call("none", "search_places", { query: 42 }),
    thrown: await call("throw", "search_places", { query: "private-marker" }),
    // save_place belongs to /places/*, and the page is on the list.
    stale: await call("none", "save_place", { id: "night-market" }),
    late: await call("slow", "search_places", { query: "tea" }),
  };
  await page.evaluate(() => Toolwatch.flush());
  await eventually("the late result to be stored", async () => {
    return (await demo.sql("SELECT 1 FROM spans WHERE app = 'sample-app' AND record = 'late_result'")).length;
  });
  calls = await eventually("five calls in the API", async () => {
    const answer = await demo.api("/api/v1/calls?app=sample-app");
    return answer.calls.length >= 5 && answer.calls;
  });
  await demo.settle();
});

after(() => Promise.all([browser?.close(), prometheus?.stop(), demo?.stop()]));

const callWith = (outcome) => calls.find((call) => call.outcome === outcome);

test("the agent gets each tool's own answer, even after the deadline", () => {
  assert.deepEqual(answers.ok.output, { to: "Hill Garden", minutes: 15 });
  assert.deepEqual(answers.stale.output, { saved: "Night Market" });
  assert.equal(answers.late.output.places[0].id, "hill-garden");
  assert.equal(answers.thrown.status, "Error");
  assert.match(answers.thrown.exception.description, /^TypeError: The places service sent no list/);
  assert.deepEqual(pageErrors.filter(({ message }) => !/sent no list|must be text/.test(message)), []);
});

test("ClickHouse has one row for each call", async () => {
  const rows = await demo.sql(`
    SELECT tool, outcome, validation, concat(validation_pointer, ':', validation_keyword), path, release, environment, device
    FROM calls WHERE app = 'sample-app' ORDER BY time`);
  const rest = ["/", "1.0.0", "demo", "desktop"];
  assert.deepEqual(rows, [
    ["get_directions", "ok", "passed", ":", ...rest],
    ["search_places", "invalid_input", "failed", "/query:type", ...rest],
    ["search_places", "thrown", "passed", ":", ...rest],
    ["save_place", "stale", "passed", ":", ...rest],
    ["search_places", "deadline_missed", "passed", ":", ...rest],
  ]);
});

test("ClickHouse has the true duration of the call that missed its deadline", async () => {
  const [[ms, outcome, parent]] = await demo.sql(`
    SELECT duration_ns / 1e6, attributes['toolwatch.late.outcome'], lower(hex(parent_span_id))
    FROM spans WHERE app = 'sample-app' AND record = 'late_result'`);
  assert.ok(ms >= 11_990 && ms < 60_000, `${ms} ms`);
  assert.deepEqual([outcome, parent], ["ok", callWith("deadline_missed").span_id]);
});

test("neither arguments nor the query string are stored", async () => {
  const [[all, marked]] = await demo.sql(`
    SELECT count(), countIf(toString((SpanAttributes, ResourceAttributes, StatusMessage)) LIKE '%private-marker%')
    FROM otel_traces WHERE ServiceName = 'sample-app'`);
  assert.ok(all > 5);
  assert.equal(marked, "0");
});

test("the API lists the calls, newest first, with their latency and errors", () => {
  assert.deepEqual(calls.map(({ outcome }) => outcome), ["deadline_missed", "stale", "thrown", "invalid_input", "ok"]);
  assert.equal(new Set(calls.map(({ session }) => session)).size, 1);
  const [ok, missed] = ["ok", "deadline_missed"].map((outcome) => callWith(outcome).duration_ms);
  assert.ok(ok > 0 && ok < 10_000, `${ok} ms`);
  assert.ok(missed >= 9_990 && missed < 60_000, `${missed} ms`);
  const thrown = callWith("thrown");
  assert.deepEqual([thrown.error_type, thrown.error_message], ["TypeError", "The places service sent no list"]);
  assert.match(thrown.attributes["exception.stacktrace"], /app\.js:\d+:\d+/);
  assert.equal(callWith("invalid_input").attributes["toolwatch.validation.pointer"], "/query");
});

test("the API sums up each tool", async () => {
  const { tools } = await demo.api("/api/v1/tools?app=sample-app");
  const summary = tools.map(({ tool, calls, outcomes, validation_failures }) => [
    tool,
    [calls, validation_failures, Object.fromEntries(Object.entries(outcomes).filter(([, count]) => count > 0))],
  ]);
  assert.deepEqual(Object.fromEntries(summary), {
    get_directions: [1, 0, { ok: 1 }],
    save_place: [1, 0, { stale: 1 }],
    search_places: [3, 1, { invalid_input: 1, thrown: 1, deadline_missed: 1 }],
  });
  const { p50_ms } = tools.find(({ tool }) => tool === "get_directions");
  assert.ok(Math.abs(p50_ms / callWith("ok").duration_ms - 1) < 0.05, `${p50_ms} ms`);
});

test("the sample app's backend appears in the trace of the call that asked it", async () => {
  const call = callWith("ok");
  const request = await eventually("the backend's span", async () => {
    const { spans } = await demo.api(`/api/v1/traces/${call.trace_id}`);
    return spans.find(({ name }) => name === "GET /api/walk");
  });
  assert.equal(request.parent_span_id, call.span_id);
});

test("Prometheus has scraped all five signals", async () => {
  const by = (labels, metric) => prometheus.query(`sum by (${labels}) (${metric}{app="sample-app",env="demo"}) > 0`);
  await eventually("a scrape with all calls", async () => (await by("app", "toolwatch_tool_calls_total"))["sample-app"] >= 5);
  assert.deepEqual(await by("outcome, tool", "toolwatch_tool_calls_total"), {
    "ok get_directions": 1,
    "stale save_place": 1,
    "invalid_input search_places": 1,
    "thrown search_places": 1,
    "deadline_missed search_places": 1,
  });
  assert.deepEqual(await by("keyword, tool", "toolwatch_validation_failures_total"), { "type search_places": 1 });
  // Desktop Chrome enforces no deadline, so the miss spends no error budget.
  assert.deepEqual(await by("error_type, release", "toolwatch_tool_failures_total"), { "TypeError 1.0.0": 1 });
  assert.deepEqual(await by("result", "toolwatch_registrations_total"), { ok: 3 });
  assert.deepEqual(await by("device", "toolwatch_tool_duration_seconds_count"), { desktop: 5 });
  const { desktop: seconds } = await by("device", "toolwatch_tool_duration_seconds_sum");
  const stored = calls.reduce((sum, { duration_ms }) => sum + duration_ms / 1000, 0);
  assert.ok(Math.abs(seconds - stored) < 0.01, `${seconds} s in Prometheus, ${stored} s in ClickHouse`);
});
