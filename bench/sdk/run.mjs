// Measures the Toolwatch script beside OpenTelemetry's web SDK in one Chromium, on loopback.
//
//   npm start --prefix bench/sdk [-- --quick]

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
const TIMED_CALLS = quick ? 5000 : 20_000;
const BATCH = 50;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const peer = await build({ entryPoints: [here("opentelemetry.mjs")], bundle: true, minify: true, write: false });
const SDKS = [
  {
    script: readFileSync(here("../../collector/assets/sdk/sdk.js"), "utf8"),
    start: `Toolwatch.init({ endpoint: location.origin, app: "shop", release: "1.4.2", environment: "production" })`,
  },
  { script: peer.outputFiles[0].text, start: "startPeer()" },
];
const REQUESTS_ONLY = { script: readFileSync(here("requests-only.js"), "utf8"), start: "startRequestsOnly()" };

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

/** Runs in the page. */
function defineWorkload() {
  // Flushing back to back, OpenTelemetry outruns the browser's keepalive allowance and then waits
  // a second to retry. So both send without keepalive.
  const send = fetch;
  globalThis.fetch = (url, request) => send(url, { ...request, keepalive: false });
  const inputSchema = {
    type: "object",
    required: ["name"],
    additionalProperties: false,
    properties: {
      name: { type: "string", maxLength: 80 },
      rating: { type: "integer", minimum: 1, maximum: 5 },
      tags: { type: "array", items: { enum: ["food", "view", "work"] } },
    },
  };
  globalThis.tool = { name: "save_place", description: "Saves a place.", inputSchema, execute: () => ({ saved: true, id: 12_345 }) };
  globalThis.input = () => ({ name: "Harbour Cafe", rating: 4, tags: ["food", "view"] });
  // Four tools in turn that answer asynchronously, with results of many sizes.
  let answers = 0;
  const answer = async () => ({ saved: true, note: "x".repeat(answers++ % 97) });
  const executes = { "at once": answer, "after a wait": async () => await answer() };
  const mixed = (execute) => ["place", "route", "note", "photo"].map((name) => ({ ...globalThis.tool, name: `save_${name}`, execute }));
  globalThis.makeCalls = async (count, batch, mix) => {
    const monitored = (mix ? mixed(executes[mix]) : [globalThis.tool]).map((tool) => globalThis.sdk.wrap(tool));
    for (let made = 1; made <= count; made++) {
      const result = monitored[made % monitored.length].execute(globalThis.input());
      if (mix) await result;
      if (made % batch === 0) await globalThis.sdk.flush();
    }
  };
}

/** Gives `work` a page in a new browser context, so that no compiled code is shared. */
async function inNewPage(work) {
  const context = await browser.createBrowserContext();
  const page = await context.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/places`);
  await page.evaluate(defineWorkload);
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

/** Makes calls, checks that all arrived, and returns the bytes that they took. */
async function makeCalls(page, count, batch, mix) {
  await page.evaluate(() => globalThis.sdk.flush());
  Object.assign(received, { bytes: 0, calls: 0 });
  await page.evaluate((args) => globalThis.makeCalls(...args), [count, batch, mix]);
  if (received.calls !== count) throw new Error(`${received.calls} of ${count} calls arrived`);
  return received.bytes;
}

const wireBytes = (batch) => (sdk) =>
  inNewPage(async ({ page }) => {
    await load(page, sdk);
    return (await makeCalls(page, 100, batch)) / 100;
  });

const timePerCall = (batch, mix) => (sdk) =>
  inNewPage(async ({ page, metric }) => {
    await load(page, sdk);
    await makeCalls(page, 2000, batch, mix);
    const before = await metric("TaskDuration");
    await makeCalls(page, TIMED_CALLS, batch, mix);
    return (((await metric("TaskDuration")) - before) * 1e6) / TIMED_CALLS;
  });

const startUp = (more) => (sdk) =>
  inNewPage(async ({ page, devtools }) => {
    await sleep(500); // A new renderer is still busy starting.
    await devtools.send("Emulation.setCPUThrottlingRate", { rate: 12 });
    return load(page, sdk, more);
  });

const heapGrowth = (sdk) =>
  inNewPage(async ({ page, devtools, metric }) => {
    const heapAfter = async (count) => {
      await makeCalls(page, count, 500);
      await devtools.send("HeapProfiler.collectGarbage");
      return metric("JSHeapUsedSize");
    };
    await load(page, sdk);
    const early = await heapAfter(10_000);
    return ((await heapAfter(90_000)) - early) / 1024;
  });

const MEASURES = [
  ["download, gzip -9 (bytes)", 1, ({ script }) => execFileSync("gzip", ["-9"], { input: script }).length],
  ["main-thread CPU per call with export, batches of 500 (µs)", RUNS, timePerCall(500)],
  ["the same, four async tools that await nothing (µs)", RUNS, timePerCall(500, "at once")],
  ["the same, four async tools that await (µs)", RUNS, timePerCall(500, "after a wait")],
  [`main-thread CPU per call with export, batches of ${BATCH} (µs)`, RUNS, timePerCall(BATCH)],
  ["the same, with nothing but the requests in Toolwatch's place (µs)", RUNS, timePerCall(BATCH), [REQUESTS_ONLY, SDKS[1]]],
  ["bytes per call, batches of 1", 1, wireBytes(1)],
  [`bytes per call, batches of ${BATCH}`, 1, wireBytes(BATCH)],
  ["start-up at 12x throttling (ms)", RUNS, startUp()],
  ["start-up and first call at 12x throttling (ms)", RUNS, startUp("sdk.wrap(tool).execute(input())")],
  ["heap growth from 10,000 to 100,000 calls (KiB)", 1, heapGrowth],
];

try {
  console.log(`${await browser.version()}; times are medians of ${RUNS} runs, taken in turn.\n`);
  console.log("| measure | Toolwatch | OpenTelemetry | ratio |\n| --- | --- | --- | --- |");
  for (const [name, runs, measure, sdks = SDKS] of MEASURES) {
    const samples = sdks.map(() => []);
    for (let run = 0; run < runs; run++) {
      for (const [index, sdk] of sdks.entries()) samples[index].push(await measure(sdk));
    }
    const [ours, theirs] = samples.map(median);
    console.log(`| ${name} | ${+ours.toFixed(1)} | ${+theirs.toFixed(1)} | ${theirs > 0 ? (ours / theirs).toFixed(2) : "-"} |`);
  }
} finally {
  await browser.close();
  server.close();
}
