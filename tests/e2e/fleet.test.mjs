// The simulated fleet of `toolwatch demo`.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { after, before, test } from "node:test";
import { serveSite } from "./support/browser.mjs";
import { startDemo, toolwatch } from "./support/collector.mjs";
import { eventually } from "./support/process.mjs";

let demo, outside;
let outsideRequests = 0;

const number = async (query) => Number((await demo.sql(query))[0][0]);
const column = async (query) => (await demo.sql(query)).flat().sort();
const caughtUp = async () => {
  const now = Math.floor(Date.now() / 1000);
  await eventually("live calls", () => number(`SELECT count() FROM calls WHERE time > toDateTime(${now})`));
  await demo.settle();
};

before(async () => {
  const count = (_, response) => response.end(String(++outsideRequests));
  outside = await serveSite({}, count);
  const { url } = outside;
  const config = `[alerts]\nheartbeat_url = "${url}"\n[[destinations]]\nname = "hook"\nkind = "webhook"\nurl = "${url}"`;
  demo = await startDemo({ history: "6h", config, env: { TOOLWATCH_CLICKHOUSE_URL: `${url}/toolwatch`, TOOLWATCH_SLACK_WEBHOOK: url } });
  await caughtUp();
});

after(() => Promise.all([demo?.stop(), outside?.stop()]));

test("the demo prints the addresses to open, and they answer", async () => {
  const addresses = [...demo.output().matchAll(/^ {2}\w[\w ]+ (http:\S+)$/gm)].map(([, address]) => address);
  assert.deepEqual(addresses, [`${demo.admin}/`, `${demo.app}/`, `${demo.admin}/metrics`]);
  for (const address of addresses) assert.equal((await fetch(address)).status, 200, address);
});

test("it stays away from the real data folder, ClickHouse, webhooks and heartbeat", async () => {
  await eventually("an incident", async () => (await demo.api("/api/v1/incidents")).incidents.length > 0);
  assert.deepEqual((await demo.api("/api/v1/incidents")).destinations, []);
  assert.deepEqual(readdirSync(demo.dir), ["demo", "toolwatch.toml"]);
  assert.equal(outsideRequests, 0);
});

test("everything that it sends is labelled as simulated", async () => {
  assert.deepEqual(
    await demo.sql(`
      SELECT DISTINCT ResourceAttributes['toolwatch.simulated'], startsWith(ServiceName, 'simulated-') FROM otel_traces`),
    [["true", "1"]],
  );
});

test("it sends every outcome, verdict and kind of record, and the collector refuses none", async () => {
  assert.deepEqual(await column("SELECT DISTINCT outcome FROM calls"), [
    "abandoned", "cancelled", "deadline_missed", "handled", "invalid_input", "ok", "returned_error", "stale", "thrown",
  ]);
  assert.deepEqual(await column("SELECT DISTINCT validation FROM calls"), ["coerced", "failed", "passed"]);
  assert.deepEqual(await column("SELECT DISTINCT record FROM spans"), [
    "drops", "late_result", "other", "page", "register", "unregister",
  ]);
  const metrics = await (await fetch(`${demo.admin}/metrics`)).text();
  assert.doesNotMatch(metrics, /^toolwatch_spans_dropped_total\{reason="(?!sdk_).*\} [1-9]/m);
});

test("descriptors and backend spans can be read through the API", async () => {
  const { tools } = await demo.api("/api/v1/tools?app=simulated-recipes");
  const reserved = tools.find(({ tool }) => tool === "goBack");
  assert.equal(reserved.calls, 0);
  assert.ok(reserved.findings.some(({ severity }) => severity === "error"));
  const { calls } = await demo.api("/api/v1/calls?app=simulated-guide&tool=book_table&outcome=ok&limit=20");
  await demo.settle();
  const { spans } = await demo.api(`/api/v1/traces/${calls.at(-1).trace_id}`);
  assert.deepEqual(spans.map(({ name }) => name).sort(), ["POST /bookings", "SELECT places", "execute_tool book_table"]);
});

test("every hour of the history has calls, and none lies in the future", async () => {
  const hours = await column("SELECT DISTINCT intDiv(now() - toDateTime(time), 3600) AS ago FROM calls WHERE ago < 6");
  assert.deepEqual(hours, ["0", "1", "2", "3", "4", "5"]);
  assert.equal(await number("SELECT count() FROM calls WHERE time > now() + 1"), 0);
});

test("the bad release is the one that fails", async () => {
  const rates = Object.fromEntries(
    await demo.sql("SELECT release, avg(spends_budget) FROM calls WHERE tool = 'book_table' GROUP BY release"),
  );
  assert.ok(rates["2.8.0"] > 0.6 && rates["2.7.1"] < 0.02, JSON.stringify(rates));
});

test("an error in the simulated past has as many visits as its page says what they did next", async () => {
  const { errors } = await demo.api("/api/v1/errors?outcome=thrown&tool=book_table&until=5m");
  const { error, next } = await demo.api(`/api/v1/errors/${errors[0].group}?until=5m`);
  assert.ok(error.visits > 10);
  assert.equal(Object.values(next).reduce((sum, visits) => sum + visits), error.visits);
});

test("the bad release sets off an alert", async () => {
  await eventually("the alert", async () => (await demo.api("/api/v1/alerts")).alerts.some(({ tool }) => tool === "book_table"));
});

test("the bad release breaks the goal", async () => {
  const { goals } = await demo.api("/api/v1/goals?release=2.8.0");
  const { goals: earlier } = await demo.api("/api/v1/goals?release=2.7.1");
  assert.ok(goals[0].rate < 0.2 && earlier[0].rate > 0.5, `${goals[0].rate} against ${earlier[0].rate}`);
});

test("a second run goes on where the first stopped, and does not double the past", async () => {
  const past = `SELECT count() FROM calls WHERE time < toDateTime(${Math.floor(Date.now() / 1000) - 60})`;
  const first = await number(past);
  assert.equal(await demo.stop(), 0);
  assert.doesNotMatch(demo.output(), /was not sent/);
  demo = await startDemo({ history: "6h", dir: demo.dir });
  await caughtUp();
  assert.equal(await number(past), first);
});

test("a busy port and an overlong history each get a message that names the flag", async () => {
  const run = (...args) => toolwatch(["demo", "--data-dir", demo.dir, ...args]);
  await assert.rejects(run("--app-addr", new URL(demo.app).host), { code: 2, stderr: /--app-addr/ });
  await assert.rejects(run("--history", "10years"), { code: 2, stderr: /--history/ });
});
