// Times each page of the console, and the judge of alerts, as generated calls fill ClickHouse.
//
//   node tests/bench/queries/run.mjs [--calls 10000000 [--calls 100000000]] [--runs 5] [--keep DIR]
//
// With --keep, each size's data stays in DIR, and a later run only adds the calls of the time in between.
//
// A page's time runs from sending all of its API requests at once, as the browser does, to the
// last byte of the last answer. The peer is the plainest query that an overview could be: counts
// and percentiles per tool from the raw rows of the same range.
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { binary, startCollector } from "../../e2e/support/collector.mjs";
import { eventually, freePort, launch, scratch } from "../../e2e/support/process.mjs";
import { pagesOf } from "./pages.mjs";

const GOAL = '[[goals]]\napp = "shop"\nname = "job"\nstart = ["tool_0"]\ndone = ["tool_1"]';
const [DAYS, DAY_MS, RELEASES] = [29, 86_400_000, 25];
const RANGES = { "1h": 1, "24h": 24, "7d": 168, "30d": 720 };
const PEER = `SELECT app, tool, sum(weight), quantilesBFloat16(0.5, 0.95, 0.99)(duration_ns / 1e6)
  FROM calls WHERE time > now() - toIntervalHour({hours:UInt32}) GROUP BY app, tool`;
const SLICE = 200_000;
const QUICKLY = "SETTINGS max_threads = 1, materialize_statistics_on_insert = 0, optimize_on_insert = 0";
const options = { calls: { type: "string", multiple: true, default: ["10000000"] }, runs: { type: "string", default: "5" }, keep: { type: "string" } };
const { values } = parseArgs({ options });
const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

const [port, password] = [await freePort(), crypto.randomUUID()];
const serve = () => startCollector({ config: GOAL, args: ["--clickhouse-url", `http://toolwatch:${password}@127.0.0.1:${port}/default`] });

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

/** Adds calls at an even pace, from 29 days before the first run until now. */
async function fill(size) {
  const [stored, oldest] = (await sql("SELECT count(), toUnixTimestamp64Milli(min(time)) FROM calls")).split("\t").map(Number);
  const [origin, rows] = [stored ? oldest : Date.now() - DAYS * DAY_MS, Math.ceil(size / DAYS / 5) * 5];
  const due = () => Math.floor(((Date.now() - origin) / DAY_MS) * (rows / 5)) * 5;
  for (let next = stored; due() - next > rows / 2000; ) {
    const [day, done] = [Math.floor(next / rows), next % rows];
    const slice = Math.min(SLICE, rows - done, due() - next);
    // Older days bunch each hour's calls into a few seconds, which spares the fill rollup rows that would have expired.
    const offset = day < DAYS - 2 ? "intDiv($1, 3600000) * 3600000000 + intDiv($1 % 3600000 * 1000, 720)" : "$1 * 1000";
    const time = `fromUnixTimestamp64Micro(toInt64({start_ms:UInt64} * 1000 + ${offset}), 'UTC')`;
    const release = Math.floor((Math.min(day, DAYS - 1) * RELEASES) / DAYS);
    const parameters = { first: day * rows, rows, start_ms: origin + day * DAY_MS, release, done, slice };
    await Promise.all(["calls.sql", "spans.sql"].map((file) => sql(read(file).replace(/\$time\((.*)\)/, time) + QUICKLY, parameters)));
    next += slice;
    process.stderr.write(`\rFilled ${next} calls`);
  }
  await eventually("merges to end", async () => (await sql("SELECT count() FROM system.merges")) === "0", 1800);
}

/** A new collector reads all of the judge's facts, with nothing remembered. */
async function timeJudge(collector) {
  const metrics = await eventually("the judge", async () => {
    const text = await (await fetch(`${collector.admin}/metrics`)).text();
    return text.includes('toolwatch_judge_read_seconds_count{facts="older"}') && text;
  }, 120);
  const value = (part, facts) => Number(new RegExp(`^toolwatch_judge_read_seconds_${part}\\{facts="${facts}"\\} (.*)`, "m").exec(metrics)[1]);
  return (facts) => ({ "24h": Math.round((1000 * value("sum", facts)) / value("count", facts)) });
}

async function measure(collector) {
  const [judge, pages, results] = [await timeJudge(collector), await pagesOf(collector), {}];
  for (const [range, hours] of Object.entries(RANGES)) {
    for (const [page, routes] of Object.entries(pages)) {
      const load = () => Promise.all(routes(`since=${range}`).map((route) => collector.api(`/api/v1/${route}`)));
      (results[page] ??= {})[range] = await median(load);
    }
    (results["Peer: raw scan"] ??= {})[range] = await median(() => sql(PEER, { hours }));
  }
  return { ...results, "Judge, recent facts": judge("recent"), "Judge, older facts": judge("older") };
}

const peakMb = (pid) => Math.round(Number(/VmHWM:\s+(\d+)/.exec(read(`file:///proc/${pid}/status`))[1]) / 1024);

let smallest;
for (const size of values.calls) {
  const engine = launch(binary, ["engine", "--data-dir", values.keep ? join(values.keep, size) : scratch(), "--port", String(port)], {
    env: { ...process.env, TOOLWATCH_ENGINE_PASSWORD: password },
  });
  await eventually("the engine", () => sql("SELECT 1"), 600);
  await (await serve()).stop();
  await fill(Number(size));
  const collector = await serve();
  const results = await measure(collector);
  const [calls, records] = await Promise.all(["calls", "spans"].map((table) => sql(`SELECT count() FROM ${table}`)));
  console.log(`\n${calls} calls and ${records} other records over ${DAYS} days; ${cpus().length} x ${cpus()[0].model}`);
  console.log(`Median of ${values.runs} runs, in milliseconds:`);
  console.table(results);
  const [enginePid] = read(`file:///proc/${engine.pid}/task/${engine.pid}/children`).split(" ");
  console.log(`Peak MB: the collector ${peakMb(collector.pid)}, the engine ${peakMb(enginePid)}`);
  console.log(`Bytes a call:\n${await sql(`SELECT table, round(sum(bytes_on_disk) / ${calls}, 2) FROM system.parts WHERE active GROUP BY table ORDER BY table`)}`);
  smallest ??= results;
  const times = Object.entries(results).flatMap(([page, ranges]) => Object.entries(ranges).map(([range, ms]) => ({ page, range, ms })));
  const slow = times.filter(({ page, range, ms }) => !page.startsWith("Peer") && ms > Math.max(500, 2 * smallest[page][range]));
  if (results !== smallest) console.log(`Over both 500 ms and twice their first time: ${slow.map(({ page, range }) => `${page} (${range})`).join(", ") || "none"}`);
  await collector.stop();
  await engine.stop();
}
