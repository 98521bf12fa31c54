// The package as `npm pack` makes it, installed into a new app outside the checkout.
/* global invoke */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import * as vite from "vite";
import webpack from "webpack";
import { packageDir } from "../scripts/sources.mjs";
import { open, outcomes } from "./support/browser.mjs";
import { startSite, until } from "./support/site.mjs";

const app = realpathSync(mkdtempSync(join(tmpdir(), "toolwatch-app-")));
after(() => rmSync(app, { recursive: true, force: true }));
const run = (command, ...args) => promisify(execFile)(command, args, { cwd: app, timeout: 120_000 });
const filesOf = (folder) =>
  Object.fromEntries(readdirSync(join(app, folder), { recursive: true }).filter((file) => file.includes(".")).map((file) => [`/${file}`, readFileSync(join(app, folder, file))]));

writeFileSync(join(app, "package.json"), '{ "private": true, "type": "module" }');
writeFileSync(join(app, "index.html"), '<script type="module" src="/main.js"></script>');
writeFileSync(
  join(app, "main.js"),
  `import { callOf, init } from "@toolwatch/sdk";
   init({ endpoint: new URLSearchParams(location.search).get("sink") ?? location.origin, app: "shop" });
   add("a", () => callOf().expected(), { inputSchema: { type: "object" } }).then(() => (globalThis.ready = true));`,
);
// `pretest` has built dist/, and other test files are reading it.
const [packed] = JSON.parse((await run("npm", "pack", packageDir, "--ignore-scripts", "--json")).stdout);
await run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${packed.filename}`);

async function assertOneSpan(page, site) {
  await until(() => page.evaluate(() => globalThis.ready).catch(() => false));
  await page.evaluate(() => invoke("a"));
  await until(() => site.calls().length);
  assert.deepEqual([...outcomes(site), site.calls()[0].validation], ["a: handled", "passed"]);
}

test("the tarball holds modules, types, source maps and the script, and depends on nothing", () => {
  const paths = packed.files.map((file) => file.path);
  for (const path of ["README.md", "LICENSE", "dist/index.js", "dist/index.js.map", "dist/index.d.ts", "dist/sdk.js", "dist/sdk.js.map", "dist/sdk-fallback.js"]) {
    assert.ok(paths.includes(path), path);
  }
  assert.deepEqual(readdirSync(join(app, "node_modules")).filter((name) => name[0] !== "."), ["@toolwatch"]);
  for (const [path, content] of Object.entries(filesOf("node_modules/@toolwatch/sdk/dist"))) assert.ok(!content.includes(packageDir), path);
});

test("the public types are as released", async () => {
  copyFileSync(join(packageDir, "test/fixtures/public-types.ts"), join(app, "types.ts"));
  const tsc = join(packageDir, "node_modules/typescript/bin/tsc");
  await run(process.execPath, tsc, "--noEmit", "--strict", "--skipDefaultLibCheck", "--target", "es2022", "--module", "nodenext", "types.ts").catch((error) => assert.fail(error.stdout));
});

test("in plain Node it throws nothing, sends nothing and lets the process end", async (t) => {
  const site = await startSite(t);
  const script = `
    import * as sdk from "@toolwatch/sdk";
    import { watchTool } from "@toolwatch/sdk/assistant-ui";
    const watch = sdk.init({ endpoint: "${site.url}", app: "shop" });
    const answer = watchTool(watch.wrap({ name: "a", execute: () => (sdk.callOf().stale("x"), 7) })).execute({});
    console.log(JSON.stringify([Object.keys(sdk), answer, await watch.flush()]));`;
  const { stdout } = await run(process.execPath, "--input-type=module", "--eval", script);
  assert.deepEqual(JSON.parse(stdout), [["callOf", "flush", "init", "setConsent", "setUser", "wrap"], 7, { sent: 0, pending: 0 }]);
  assert.deepEqual([site.requests, site.fetched], [[], []]);
});

test("Vite's dev server", async (t) => {
  const server = await vite.createServer({ root: app, configFile: false, logLevel: "error", server: { host: "127.0.0.1", port: 0 } });
  t.after(() => server.close());
  await server.listen();
  const { site, page } = await open(t, { html: "" });
  await page.goto(`${server.resolvedUrls.local[0]}?sink=${site.url}`);
  await assertOneSpan(page, site);
});

async function assertBuildWorks(t, html, files) {
  for (const headers of [{}, { "content-security-policy": "script-src 'self'" }]) {
    const { site, page } = await open(t, { html, files, headers });
    await assertOneSpan(page, site);
    // The fallback is a chunk of its own, which only the strict page asks for.
    assert.equal(site.fetched.filter((path) => path.endsWith(".js")).length, 1 + Object.keys(headers).length);
  }
}

test("Vite's build, also under a strict CSP", async (t) => {
  await vite.build({ root: app, configFile: false, logLevel: "error", build: { outDir: "vite" } });
  const files = filesOf("vite");
  await assertBuildWorks(t, files["/index.html"], files);
});

test("webpack's build, also under a strict CSP", async (t) => {
  const stats = await promisify(webpack)({ mode: "production", context: app, entry: "./main.js", output: { path: join(app, "webpack") } });
  assert.deepEqual([...stats.compilation.errors, ...stats.compilation.warnings], []);
  await assertBuildWorks(t, '<script src="/main.js"></script>', filesOf("webpack"));
});
