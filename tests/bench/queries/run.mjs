// Times each page of the console against a table of generated calls.
//
//   node tests/bench/queries/run.mjs [--calls 10000000] [--runs 11]
//
// A page's time runs from sending all of its API requests at once, as the browser does, to the
// last byte of the last answer. The peer is the plainest query that an overview could be: counts
// and percentiles per tool from the raw rows of the same range.
import { readFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { binary, startCollector } from "../../e2e/support/collector.mjs";
import { eventually, freePort, launch, scratch } from "../../e2e/support/process.mjs";

const TARGET_MS = 300;
/** These pages follow whole visits through the raw rows. */
const TARGETS_MS = { Goals: 1000, Paths: 1000, "Errors by visits ended": 1000 };
const GOAL = '[[goals]]\napp = "shop"\nname = "job"\nstart = ["tool_0"]\ndone = ["tool_3"]';
const DAYS = 29;
const DAY_MS = 86_400_000;
const RANGES = { "1h": 1, "24h": 24, "7d": 168, "30d": 720 };
const { values } = parseArgs({ options: { calls: { type: "string", default: "10000000" }, runs: { type: "string", default: "11" } } });
const read = (name) => readFileSync(new URL(name, import.meta.url), "utf8");

const [port, password] = [await freePort(), crypto.randomUUID()];
const engine = launch(binary, ["engine", "--data-dir", scratch(), "--port", String(port)], {
  env: { ...process.env, TOOLWATCH_ENGINE_PASSWORD: password },
});

async function sql(query, parameters = {}) {
  const search = new URLSearchParams(Object.entries(parameters).map(([name, value]) => [`param_${name}`, value]));
  const headers = { "x-clickhouse-user": "toolwatch", "x-clickhouse-key": password, "x-clickhouse-database": "default" };
  const response = await fetch(`http://127.0.0.1:${port}/?${search}`, { method: "POST", headers, body: query });
  if (!response.ok) throw new Error(await response.text());
  return (await response.text()).trim();
}

async function median(work) {
  const times = [];
  for (let run = 0; run < Number(values.runs); run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return Math.round(times.sort((a, b) => a - b)[times.length >> 1]);
}

await eventually("the engine", () => sql("SELECT 1"), 600);
const collector = await startCollector({ config: GOAL, args: ["--clickhouse-url", `http://toolwatch:${password}@127.0.0.1:${port}/default`] });

const now = Date.now();
for (let day = 0; day < DAYS; day++) {
  const parameters = { day, rows: Math.ceil(Number(values.calls) / DAYS), start_ms: now - (DAYS - day) * DAY_MS };
  for (const file of ["calls.sql", "spans.sql"]) await sql(read(file), parameters);
  process.stderr.write(`\rFilled day ${day + 1} of ${DAYS}`);
}
await eventually("merges to end", async () => (await sql("SELECT count() FROM system.merges")) === "0", 600);

const [call] = (await collector.api("/api/v1/calls?until=14d&limit=1")).calls;
const [error] = (await collector.api("/api/v1/errors?since=1h")).errors;
const tool = "app=shop&tool=tool_0";
const pages = {
  Overview: (since) => [`tools?${since}`, `series?latency=false&${since}`, `visits?${since}`, "alerts"],
  Tool: (since) => [`tool?${tool}&${since}`, `series?${tool}&${since}`, `errors?${tool}&limit=5&${since}`],
  Errors: (since) => [`errors?${since}`],
  Error: (since) => [`errors/${error.group}?app=${error.app}&${since}`],
  "Errors by visits ended": (since) => [`errors?sort=visits_ended&${since}`],
  Goals: (since) => [`goals?${since}`],
  Paths: (since) => [`paths?${since}`],
  Calls: (since) => [`calls?${since}`],
  "Calls, no match": (since) => [`calls?outcome=stale&validation=coerced&${since}`],
  Trace: () => [`traces/${call.trace_id}`],
  Session: () => [`sessions/${call.session}`],
  Releases: (since) => [`releases?${since}`],
  Findings: (since) => [`findings?${since}`],
};
const PEER = `SELECT app, tool, sum(weight), quantilesBFloat16(0.5, 0.95, 0.99)(duration_ns / 1e6)
  FROM calls WHERE time > now() - toIntervalHour({hours:UInt32}) GROUP BY app, tool`;

const results = {};
for (const [range, hours] of Object.entries(RANGES)) {
  for (const [page, routes] of Object.entries(pages)) {
    const load = () => Promise.all(["apps", ...routes(`since=${range}`)].map((route) => collector.api(`/api/v1/${route}`)));
    (results[page] ??= {})[range] = await median(load);
  }
  (results["Peer: raw scan"] ??= {})[range] = await median(() => sql(PEER, { hours }));
}

const [calls, records] = await Promise.all(["calls", "spans"].map((table) => sql(`SELECT count() FROM ${table}`)));
console.log(`\n${calls} calls and ${records} other records over ${DAYS} days; ${cpus().length} x ${cpus()[0].model}; load ${loadavg()[0]}`);
console.log(`Median of ${values.runs} runs, in milliseconds:`);
console.table(results);
const slow = Object.keys(pages).filter((page) => Math.max(...Object.values(results[page])) >= (TARGETS_MS[page] ?? TARGET_MS));
console.log(`Overview / peer over 30 days: ${(results.Overview["30d"] / results["Peer: raw scan"]["30d"]).toFixed(2)}`);
console.log(slow.length > 0 ? `Over their target: ${slow.join("; ")}` : "Every page is under its target.");
await collector.stop();
await engine.stop();
process.exitCode = slow.length > 0 ? 1 : 0;
