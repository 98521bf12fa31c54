// The shell steps of the release workflow and of the manual's CI job, with GitHub, npm and the model on loopback.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { parse } from "yaml";
import { browserScript, folder } from "./check/support.mjs";
import { calling, scripted, serveProvider } from "./eval/provider.mjs";
import { serveSite } from "./support/browser.mjs";
import { binary, startCollector } from "./support/collector.mjs";
import { freePort, root } from "./support/process.mjs";

const read = (path) => readFileSync(join(root, path), "utf8");
const release = parse(read(".github/workflows/release.yml"));
const stepOf = (job, name) => release.jobs[job].steps.find((step) => step.name === name).run;

/** Runs a step as GitHub does. What it leaves in the background ends with the test. */
async function run(t, script, cwd, env) {
  const child = spawn("bash", ["-eo", "pipefail", "-c", script], { cwd, env: { ...process.env, ...env }, detached: true });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  t.after(() => child.stdout.closed || process.kill(-child.pid));
  assert.equal((await once(child, "exit"))[0], 0, `${script}\n${output}`);
}

function write(dir, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  return dir;
}

test("the manual's job installs what the release workflow packs, checks, evaluates and uploads maps", async (t) => {
  // The archive holds a link to the binary, which takes too long to compress.
  const assets = write(folder(), { LICENSE: "", "target/release/.keep": "" });
  symlinkSync(binary, join(assets, "target/release/toolwatch"));
  await run(t, stepOf("binary", "Pack the binary"), assets, { GITHUB_REF_NAME: "v9.9.9", PLATFORM: "linux-x64" });
  await run(t, stepOf("release", "List the checksums"), assets);
  const github = await serveSite({}, (request, response) => response.end(readFileSync(join(assets, basename(request.url)))));
  t.after(github.stop);
  const collector = await startCollector();
  t.after(() => collector.stop());
  const provider = await serveProvider(t, scripted({ "What is in stock?": [calling("stock")] }));

  const app = write(folder(), {
    "package.json": "{}",
    "index.html": `<h1>Shop</h1><script type="module" src="/app.js"></script>`,
    "app.js": `document.modelContext?.registerTool({ name: "stock", description: "Lists the stock.", annotations: { readOnlyHint: true }, execute: () => "tea" });`,
    "toolwatch/scenario.yaml": "steps: [{ call: stock }]",
    "toolwatch/cases.yaml": "cases: [{ say: 'What is in stock?', calls: [{ tool: stock }] }]",
  });
  symlinkSync(join(root, "sdk-wasm/node_modules"), join(app, "node_modules"));
  const temp = write(folder(), { path: "" });
  const values = {
    "github.server_url": github.url,
    "github.sha": "abc123",
    "vars.TOOLWATCH_REPOSITORY": "team/toolwatch",
    "vars.TOOLWATCH_VERSION": "v9.9.9",
    "vars.TOOLWATCH_MODEL": "openai:small",
    "vars.TOOLWATCH_CONSOLE_URL": collector.admin,
    "secrets.TOOLWATCH_UPLOAD_TOKEN": "an-upload-token-0123456789",
    "secrets.OPENAI_API_KEY": provider.env.OPENAI_API_KEY,
  };
  const text = read("docs/ci.md").match(/^```yaml\n([^]*?)^```/m)[1].replaceAll("4173", await freePort());
  const job = parse(text.replaceAll(/\$\{\{ (\S+) \}\}/g, (_, name) => values[name])).jobs.tools;
  assert.doesNotMatch(text, /cargo/);

  for (const step of job.steps.filter((step) => step.run && step.run !== "npm ci")) {
    const PATH = readFileSync(join(temp, "path"), "utf8").replaceAll("\n", delimiter) + process.env.PATH;
    const runner = { PATH, RUNNER_TEMP: temp, GITHUB_PATH: join(temp, "path"), GITHUB_SHA: "abc123", TOOLWATCH_BROWSER: browserScript() };
    await run(t, step.run, app, { ...runner, OPENAI_BASE_URL: provider.env.OPENAI_BASE_URL, ...job.env, ...step.env });
  }
  for (const name of ["check.xml", "eval.xml", "eval.html", "eval.json"]) assert.ok(existsSync(join(app, "reports", name)), name);
  assert.equal((await collector.api("/api/v1/sourcemaps?app=shop&release=abc123")).sourcemaps.length, 1);
});

test("the release workflow publishes the packed SDK, and a candidate under its own tag", async (t) => {
  const published = [];
  const registry = await serveSite({}, async (request, response) => {
    if (request.method === "PUT") published.push([request.headers.authorization, (await json(request))["dist-tags"]]);
    response.writeHead(request.method === "PUT" ? 200 : 404, { "content-type": "application/json" }).end("{}");
  });
  t.after(registry.stop);
  for (const version of ["9.9.9", "9.9.9-rc.1"]) {
    const dir = write(folder(), { "package.json": JSON.stringify({ name: "@toolwatch/sdk", version }) });
    const npm = { npm_config_registry: `${registry.url}/`, npm_config_userconfig: join(folder(), "npmrc"), GITHUB_ACTIONS: "" };
    await run(t, `npm pack\n${stepOf("npm", "Publish the SDK")}`, dir, { ...npm, GITHUB_REF_NAME: `v${version}`, NPM_TOKEN: "a-token" });
  }
  assert.deepEqual(published, [["Bearer a-token", { latest: "9.9.9" }], ["Bearer a-token", { next: "9.9.9-rc.1" }]]);
});
