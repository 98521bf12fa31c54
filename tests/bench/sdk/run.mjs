// Measures the Toolwatch script beside OpenTelemetry's web SDK in Chromium, on loopback.
// It needs a current build of the collector: TOOLWATCH_BIN, or else target/debug/toolwatch.
//
//   npm start --prefix tests/bench/sdk [-- [--quick] [--rounds N] [--against FILE]]
//
// FILE is another build of the Toolwatch script, such as the last release's.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { build } from "esbuild";
import puppeteer from "puppeteer-core";
import { chromiumPath, serveSite } from "../../e2e/support/browser.mjs";
import { startCollector } from "../../e2e/support/collector.mjs";

const options = { quick: { type: "boolean" }, rounds: { type: "string", default: "3" }, against: { type: "string" } };
const { quick, rounds, against } = parseArgs({ options }).values;
/** Visits for each SDK. All of a round's visits run side by side, since a shared machine's speed drifts. */
const [ROUNDS, VISITS_A_ROUND] = quick ? [1, 1] : [Number(rounds), 3];
const CALLS = quick ? 4 : 20;
const CALL_GAP_MS = 3000;
/** The peer holds a span for five seconds. */
const LAST_EXPORT_MS = 6000;
const COMPRESS = { br: brotliCompressSync, gzip: (text) => gzipSync(text, { level: 9 }) };

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const read = (path) => readFileSync(here(path), "utf8");
/** Chromium reads CPU time in steps of 10 ms, which a mean evens out and a median would keep. */
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

const peerBundle = await build({ entryPoints: [here("opentelemetry.mjs")], bundle: true, minify: true, write: false });
const TOOLWATCH = {
  script: read("../../../collector/assets/sdk/sdk.js"),
  start: `{ ...Toolwatch.init({ app: "shop", release: "1.4.2", environment: "production" }), prepare: (tool) => tool }`,
};
const PEER = { name: "OpenTelemetry", script: peerBundle.outputFiles[0].text, start: "startPeer()" };
const OTHERS = [PEER];
if (against) OTHERS.push({ ...TOOLWATCH, name: basename(against), script: readFileSync(resolve(process.env.INIT_CWD ?? ".", against), "utf8") });
const UNMONITORED = { script: "", start: "{ prepare: (tool) => tool }" };

// Puppeteer, because it can leave DevTools' network log off. That log copies every request body.
const browser = await puppeteer.launch({
  networkEnabled: false,
  executablePath: chromiumPath(),
  args: ["--enable-features=WebMCP", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run", "--disable-quic"]
    .concat(process.getuid() === 0 ? "--no-sandbox" : []),
});

/** The script's bytes as Chromium gets them from the collector, and the others' in the same encoding at its best level. */
async function download() {
  const collector = await startCollector();
  const page = await browser.newPage();
  try {
    await page.goto(`${collector.ingest}/sdk.js`);
    const served = await page.evaluate(async () => {
      const response = await fetch(location.href);
      const [{ encodedBodySize }] = performance.getEntriesByType("navigation");
      return { text: await response.text(), encoding: response.headers.get("content-encoding"), bytes: encodedBodySize };
    });
    assert.ok(served.text === TOOLWATCH.script, "the collector holds an older script: build it again");
    return [`download, ${served.encoding} (bytes)`, [[served.bytes, ...OTHERS.map(({ script }) => COMPRESS[served.encoding](script).length)]]];
  } finally {
    await page.close();
    await collector.stop();
  }
}

/** A blank page in a process of its own, so that no compiled code is shared, and a site that monitors its tools with `sdk`. */
async function prepareVisit(sdk) {
  const sent = { requests: 0, bytes: 0, calls: 0 };
  const file = (type, text) => (_, response) => response.setHeader("content-type", type).end(text);
  const site = await serveSite({
    "/blank": file("text/html", "<p>blank"),
    "/places": file("text/html", `<script src="/sdk.js"></script><script>sdk = ${sdk.start}</script><script src="/tools.js"></script>`),
    "/sdk.js": file("text/javascript", sdk.script),
    "/tools.js": file("text/javascript", read("workload.js")),
    async "/v1/traces"(request, response) {
      const body = await buffer(request);
      sent.requests++;
      sent.bytes += body.length;
      sent.calls += body.toString("latin1").split("execute_tool save_").length - 1;
      response.end();
    },
  });
  const context = await browser.createBrowserContext();
  const page = await context.newPage();
  await page.goto(`${site.url}/blank`);
  const devtools = await page.createCDPSession();
  await devtools.send("Performance.enable");
  return {
    page,
    sent,
    load: () => page.goto(`${site.url}/places`),
    /** Milliseconds that all threads of the page's process have run. */
    cpu: async () => (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ProcessTime").value * 1000,
    async heapKiB() {
      await devtools.send("HeapProfiler.collectGarbage");
      return (await devtools.send("Runtime.getHeapUsage")).usedSize / 1024;
    },
    close: () => context.close().then(site.stop),
  };
}

async function measureVisit(sdk, { page, sent, load, cpu, heapKiB }) {
  const atStart = await cpu();
  await load();
  await sleep(CALL_GAP_MS);
  const loaded = { cpu: await cpu(), bytes: sent.bytes };
  for (let number = 0; number < CALLS; number++) {
    await Promise.all([page.evaluate((number) => globalThis.callTool(number), number), sleep(CALL_GAP_MS)]);
  }
  await sleep(LAST_EXPORT_MS - CALL_GAP_MS);
  const atEnd = await cpu();
  assert.equal(sent.calls, sdk === UNMONITORED ? 0 : CALLS, "not every call arrived");
  return {
    visitCpu: atEnd - atStart,
    loadCpu: loaded.cpu - atStart,
    callCpu: (atEnd - loaded.cpu) / CALLS,
    heap: await heapKiB(),
    requests: sent.requests,
    bytes: sent.bytes,
    callBytes: (sent.bytes - loaded.bytes) / CALLS,
  };
}

/** Gives a list of `[unmonitored, ours, ...others]`. The visits are staggered, so that their calls take turns. */
async function measureRound() {
  const eachOnce = [UNMONITORED, TOOLWATCH, ...OTHERS];
  const sdks = Array(VISITS_A_ROUND).fill(eachOnce).flat();
  const visits = [];
  for (const sdk of sdks) visits.push(await prepareVisit(sdk));
  await sleep(2000); // A new process is still busy starting.
  const results = await Promise.all(sdks.map((sdk, index) => sleep((index * CALL_GAP_MS) / sdks.length).then(() => measureVisit(sdk, visits[index]))));
  await Promise.all(visits.map((visit) => visit.close()));
  return Array.from({ length: VISITS_A_ROUND }, () => results.splice(0, eachOnce.length));
}

async function heapGrowth(sdk, early, late) {
  const { page, sent, load, heapKiB, close } = await prepareVisit(sdk);
  await load();
  const heapAfter = (count) => page.evaluate((count) => globalThis.callOften(count), count).then(heapKiB);
  const before = await heapAfter(early);
  const growth = (await heapAfter(late - early)) - before;
  assert.equal(sent.calls, late, "not every call arrived");
  await close();
  return growth;
}

const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

/** Prints the means of `samples`, each of which is our figure and then the others'. A ratio is ours to theirs. */
function print(name, samples, { ratio = true } = {}) {
  const meanOf = (column) => mean(samples.map((sample) => sample[column]));
  const others = OTHERS.flatMap((_, index) => {
    const ratios = samples.map((sample) => sample[0] / sample[index + 1]);
    const [least, greatest] = [Math.min(...ratios).toFixed(2), Math.max(...ratios).toFixed(2)];
    const range = least === greatest ? "" : ` (${least} to ${greatest})`;
    return [+meanOf(index + 1).toFixed(1), ratio ? (meanOf(0) / meanOf(index + 1)).toFixed(2) + range : ""];
  });
  printRow([name, +meanOf(0).toFixed(1), ...others]);
}

try {
  console.log(`${await browser.version()}; means of ${ROUNDS * VISITS_A_ROUND} visits with 10 tools and ${CALLS} calls.\n`);
  const heads = ["measure", "Toolwatch", ...OTHERS.flatMap(({ name }) => [name, "ratio"])];
  printRow(heads);
  printRow(heads.map(() => "---"));
  print(...(await download()));

  const visits = [];
  for (let round = 0; round < ROUNDS; round++) visits.push(...(await measureRound()));
  for (const [name, key] of [
    ["CPU for the whole visit, all threads (ms)", "visitCpu"],
    ["of that, loading and registering the tools (ms)", "loadCpu"],
    ["of that, each call (ms)", "callCpu"],
    ["JavaScript heap after the visit (KiB)", "heap"],
    ["requests in the visit", "requests"],
    ["bytes sent in the visit", "bytes"],
    ["of that, for each call", "callBytes"],
  ]) {
    print(name, visits.map(([unmonitored, ...monitored]) => monitored.map((visit) => visit[key] - unmonitored[key])));
  }

  const span = quick ? [1000, 5000] : [10_000, 100_000];
  const growths = [];
  for (const sdk of [TOOLWATCH, ...OTHERS]) growths.push(await heapGrowth(sdk, ...span));
  print(`heap growth from ${span.join(" to ")} calls (KiB)`, [growths], { ratio: false });
} finally {
  await browser.close();
}
