// Measures the Toolwatch script beside OpenTelemetry's web SDK in one Chromium, on loopback.
//
//   npm start --prefix tests/bench/sdk [-- --quick]

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import puppeteer from "puppeteer-core";
import { program } from "../../e2e/support/process.mjs";

const quick = process.argv.includes("--quick");
const RUNS = quick ? 3 : 9;
const TURNS = quick ? 3 : 10;
const CALLS_A_TURN = 2000;
const MOST_REQUESTS_A_TURN = 100;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const read = (path) => readFileSync(here(path), "utf8");
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const peer = await build({ entryPoints: [here("opentelemetry.mjs")], bundle: true, minify: true, write: false });
const toolwatch = (worker) => ({
  script: read("../../../collector/assets/sdk/sdk.js"),
  start: `Toolwatch.init({ endpoint: location.origin, app: "shop", release: "1.4.2", environment: "production", worker: ${worker} })`,
});
const TOOLWATCH = toolwatch(undefined);
const PEER = { script: peer.outputFiles[0].text, start: "startPeer()" };
const UNMONITORED = { script: "", start: "{ wrap: (tool) => tool, flush() {} }" };

const received = { bytes: 0, calls: 0 };
const server = createServer(async (request, response) => {
  const body = await buffer(request);
  received.bytes += body.length;
  received.calls += body.toString("latin1").split("execute_tool save_").length - 1;
  response.writeHead(200, { "content-type": "text/html" }).end();
});
await once(server.listen(0, "127.0.0.1"), "listening");

// Puppeteer, because it can leave DevTools' network log off. That log copies every request body on the main thread.
const browser = await puppeteer.launch({
  networkEnabled: false,
  executablePath: process.env.TOOLWATCH_CHROMIUM ?? program("chromium", "chromium-browser", "google-chrome"),
  args: ["--enable-features=WebMCP", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run", "--disable-quic"]
    .concat(process.getuid() === 0 ? "--no-sandbox" : []),
});

/** Gives `work` a page in a new browser context, so that no compiled code is shared. */
async function inNewPage(work) {
  const context = await browser.createBrowserContext();
  const page = await context.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/places`);
  await page.evaluate(read("workload.js"));
  const devtools = await page.createCDPSession();
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const metric = async (name) => (await devtools.send("Performance.getMetrics")).metrics.find((entry) => entry.name === name).value;
  try {
    return await work({ page, devtools, metric });
  } finally {
    await context.close();
  }
}

/** Milliseconds to compile and run the script and start the SDK, and then to run `more`. */
const load = (page, { script, start }, more = "") =>
  page.evaluate((text) => {
    const began = performance.now();
    document.head.append(Object.assign(document.createElement("script"), { text }));
    return performance.now() - began;
  }, `${script};globalThis.sdk = ${start};${more}`);

/** Gives `work` a page whose `kind` of tools `sdk` monitors, and a function that calls them and returns the bytes sent. */
const withTools = (sdk, kind, work) =>
  inNewPage(async ({ page, ...rest }) => {
    await load(page, sdk, `useTools("${kind}")`);
    await page.evaluate(() => globalThis.sdk.flush());
    const makeCalls = async (count, batch) => {
      Object.assign(received, { bytes: 0, calls: 0 });
      await page.evaluate((args) => globalThis.makeCalls(...args), [count, batch]);
      if (sdk !== UNMONITORED && received.calls !== count) throw new Error(`${received.calls} of ${count} calls arrived`);
      return received.bytes;
    };
    return work({ makeCalls, page, ...rest });
  });

/**
 * Microseconds a call that `ours` and the peer add. The pages take short turns, since a shared machine's speed drifts.
 * `TaskDuration` is the main thread's time, and `ProcessTime` that of all the page's threads.
 */
async function timePerCall(kind, batch, { ours = TOOLWATCH, clock = "TaskDuration", warm = true } = {}) {
  const [turns, calls] = warm ? [TURNS, Math.min(CALLS_A_TURN, MOST_REQUESTS_A_TURN * batch)] : [1, 10];
  const timeAll = async (pages) => {
    if (warm) for (const { makeCalls } of pages) await makeCalls(calls, batch);
    const readAll = () => Promise.all(pages.map(({ metric }) => metric(clock)));
    const before = await readAll();
    for (let turn = 0; turn < turns; turn++) {
      for (const { makeCalls } of pages) await makeCalls(calls, batch);
    }
    return (await readAll()).map((after, index) => ((after - before[index]) * 1e6) / (turns * calls));
  };
  const open = ([sdk, ...others], pages = []) => (sdk ? withTools(sdk, kind, (page) => open(others, [...pages, page])) : timeAll(pages));
  const [unmonitored, ...monitored] = await open([UNMONITORED, ours, PEER]);
  return monitored.map((time) => time - unmonitored);
}

const wireBytes = (batch) => (sdk) => withTools(sdk, "sync", async ({ makeCalls }) => (await makeCalls(100, batch)) / 100);

const startUp = (more) => (sdk) =>
  inNewPage(async ({ page, devtools }) => {
    await sleep(500); // A new renderer is still busy starting.
    await devtools.send("Emulation.setCPUThrottlingRate", { rate: 12 });
    return load(page, sdk, more);
  });

/** Gives `work` a function that makes calls, and returns the KiB then in use on the heaps of the page and its workers. */
const withHeap = (work) => (sdk) =>
  withTools(sdk, "mixed", ({ makeCalls, page, devtools }) =>
    work(async (count) => {
      await makeCalls(count, 500);
      let bytes = 0;
      for (const session of [devtools, ...page.workers().map((worker) => worker.client)]) {
        await session.send("HeapProfiler.collectGarbage");
        bytes += (await session.send("Runtime.getHeapUsage")).usedSize;
      }
      return bytes / 1024;
    }),
  );

const heapGrowth = withHeap(async (heapAfter) => {
  const early = await heapAfter(10_000);
  return (await heapAfter(90_000)) - early;
});

const inTurn = (measure) => async () => [await measure(TOOLWATCH), await measure(PEER)];

/** Each measure gives our figure and the peer's. */
const MEASURES = [
  ["download, gzip -9 (bytes)", 1, inTurn(({ script }) => execFileSync("gzip", ["-9"], { input: script }).length)],
  ["main-thread CPU a call with export: one synchronous tool (µs)", RUNS, () => timePerCall("sync", 500)],
  ["the same, one tool that awaits (µs)", RUNS, () => timePerCall("async", 500)],
  ["the same, four tools that await, with varied results (µs)", RUNS, () => timePerCall("mixed", 500)],
  ["one synchronous tool, flushed every 50 calls (µs)", RUNS, () => timePerCall("sync", 50)],
  ["four tools, flushed every 50 calls (µs)", RUNS, () => timePerCall("mixed", 50)],
  ["four tools, flushed after each call (µs)", RUNS, () => timePerCall("mixed", 1)],
  ["the same, with no worker (µs)", RUNS, () => timePerCall("mixed", 1, { ours: toolwatch(false) })],
  ["the same, with the worker, on all threads (µs)", RUNS, () => timePerCall("mixed", 1, { clock: "ProcessTime" })],
  ["the same, on the main thread, a page's first 10 calls (µs)", RUNS, () => timePerCall("mixed", 1, { warm: false })],
  ["bytes a call, batches of 1", 1, inTurn(wireBytes(1))],
  ["bytes a call, batches of 50", 1, inTurn(wireBytes(50))],
  ["start-up at 12x throttling (ms)", RUNS, inTurn(startUp())],
  ["start-up and first call at 12x throttling (ms)", RUNS, inTurn(startUp(`useTools("sync"); callTool()`))],
  ["heap after 10,000 calls (KiB)", 1, inTurn(withHeap((heapAfter) => heapAfter(10_000)))],
  ["heap growth from 10,000 to 100,000 calls (KiB)", 1, inTurn(heapGrowth)],
];

try {
  console.log(`${await browser.version()}; times are medians of ${RUNS} runs.\n`);
  console.log("| measure | Toolwatch | OpenTelemetry | ratio | least and greatest |\n| --- | --- | --- | --- | --- |");
  for (const [name, runs, measure] of MEASURES) {
    const samples = [];
    while (samples.length < runs) samples.push(await measure());
    const [ours, theirs] = [0, 1].map((side) => +median(samples.map((pair) => pair[side])).toFixed(1));
    const ratios = samples.map((pair) => pair[0] / pair[1]);
    const range = runs > 1 ? `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}` : "";
    console.log(`| ${name} | ${ours} | ${theirs} | ${theirs > 0 && ours > 0 ? median(ratios).toFixed(2) : "-"} | ${range} |`);
  }
} finally {
  await browser.close();
  server.close();
}
