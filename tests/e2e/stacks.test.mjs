// An error in a minified build leads back to its source, through the maps that real bundlers write.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { SpanStatusCode } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { agentFor, launchBrowser, serveSite } from "./support/browser.mjs";
import { startCollector, toolwatch } from "./support/collector.mjs";
import { stockTracer } from "./support/opentelemetry.mjs";
import { root, scratch } from "./support/process.mjs";

const fromSdk = createRequire(join(root, "sdk-wasm/package.json"));
const source = join(root, "tests/e2e/stacks");
const entry = join(source, "main.js");

const BUNDLERS = {
  async vite(outDir) {
    const { build } = await import(join(dirname(fromSdk.resolve("vite/package.json")), "dist/node/index.js"));
    const rollupOptions = { input: entry, output: { entryFileNames: "main.js" } };
    await build({ root: source, configFile: false, logLevel: "error", build: { outDir, target: "esnext", sourcemap: "hidden", rollupOptions } });
  },
  async webpack(path) {
    const output = { path, publicPath: "/", chunkFilename: "js/[id].[contenthash].js" };
    // Where webpack inlines a function from another module, its map has nothing for that function's body.
    const optimization = { concatenateModules: false };
    await promisify(fromSdk("webpack"))({ mode: "production", context: source, entry, devtool: "source-map", output, optimization });
  },
};

let collector, browser;

before(async () => {
  collector = await startCollector();
  browser = await launchBrowser();
});

after(() => Promise.all([browser?.close(), collector?.stop()]));

/** Uploads a build's maps, and gives the top of its app's one error as `function file:line`. */
async function mappedFrames(app, folder) {
  await toolwatch(["sourcemaps", "upload", "--app", app, "--release", "1", "--url", collector.admin, folder]);
  await collector.settle();
  const [{ group }] = (await collector.api(`/api/v1/errors?app=${app}`)).errors;
  const { stack } = await collector.api(`/api/v1/errors/${group}?app=${app}`);
  assert.match(stack.frames[0].original.context.find(({ line }) => line === 5).text, /\.percent/);
  return stack.frames.flatMap(({ original }) => (original ? `${original.function} ${basename(original.file)}:${original.line}` : []));
}

for (const [app, build] of Object.entries(BUNDLERS)) {
  test(`a ${app} build's frames name the functions of the source`, async (t) => {
    const folder = scratch();
    await build(folder);
    const html = `<script src="${collector.ingest}/sdk.js" data-app="${app}" data-release="1"></script><script type="module" src="/main.js"></script>`;
    const script = ({ url }, response) =>
      url.endsWith(".js") ? response.setHeader("content-type", "text/javascript").end(readFileSync(join(folder, url))) : response.end();
    const site = await serveSite({ "/": (_, response) => response.setHeader("content-type", "text/html").end(html) }, script);
    const page = await browser.newPage();
    t.after(() => Promise.all([page.close(), site.stop()]));
    const agent = await agentFor(page);
    await page.goto(site.url);
    await agent.call("quote", { country: "FR" });
    await page.evaluate(() => Toolwatch.flush());

    assert.deepEqual(await mappedFrames(app, folder), ["taxFor tax.js:5", "Cart.total tools.js:9", "execute tools.js:17"]);
  });
}

test("a Next.js map is found by the script's comment, though its name is another", async () => {
  const { files, stack } = JSON.parse(readFileSync(new URL("fixtures/next-16-build.json", import.meta.url), "utf8"));
  const folder = scratch();
  mkdirSync(join(folder, "chunks"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, "chunks", name), text);
  const [script, map] = Object.keys(files);
  assert.notEqual(map, `${script}.map`);

  const { tracer, finish } = stockTracer(OTLPTraceExporter, collector.ingest, { "service.name": "next", "service.version": "1" });
  const attributes = { "gen_ai.operation.name": "execute_tool", "exception.stacktrace": stack };
  tracer.startSpan("execute_tool quote", { attributes }).setStatus({ code: SpanStatusCode.ERROR }).end();
  await finish();
  const frames = await mappedFrames("next", folder);
  assert.deepEqual([frames[0], frames.at(-1)], ["taxFor tax.js:5", "execute tools.js:17"]);
});
