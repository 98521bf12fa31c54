import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { chromiumPath, serveSite } from "../support/browser.mjs";
import { binary } from "../support/collector.mjs";
import { eventually, root, scratch } from "../support/process.mjs";

/** A test app from this folder, or the given source with `shell.js` in scope, as one script. */
function bundle({ file, source }) {
  const contents = file ? `import "./${file}"` : `import { object, read, sleep, text, write } from "./shell.js";${source}`;
  const stdin = { contents, resolveDir: join(root, "tests/e2e/check") };
  // React, assistant-ui and Zod are installed once, for the SDK's tests and these.
  const nodePaths = [join(root, "sdk-wasm/node_modules")];
  const alias = {
    "@toolwatch/sdk": join(root, "sdk-wasm/src/index.ts"),
    "@toolwatch/sdk/react": join(root, "sdk-wasm/src/react.ts"),
    "@toolwatch/sdk/assistant-ui": join(root, "sdk-wasm/src/assistant-ui.ts"),
  };
  return buildSync({ stdin, nodePaths, alias, bundle: true, write: false, logLevel: "error" }).outputFiles[0].text;
}

/** Serves an app at every path until the test ends. `requests` lists what it was asked for. */
export async function serveApp(t, app, { head = "", headers = {}, routes = {} } = {}) {
  const scripts = { "/app.js": bundle(app), "/sdk.js": readFileSync(join(root, "collector/assets/sdk/sdk.js")) };
  const requests = [];
  const site = await serveSite({}, (request, response) => {
    const path = request.url.split("?")[0];
    requests.push(`${request.method} ${path}`);
    if (routes[path]) return routes[path](request, response);
    if (scripts[path]) return response.writeHead(200, { "content-type": "text/javascript" }).end(scripts[path]);
    response.writeHead(200, { "content-type": "text/html; charset=utf-8", ...headers });
    response.end(`<!doctype html>${head}<body><script src="/app.js"></script>`);
  });
  t.after(site.stop);
  return { url: `${site.url}/`, requests };
}

const files = scratch();
export const folder = () => mkdtempSync(join(files, "case-"));

export function file(name, contents, options) {
  const path = join(folder(), name);
  writeFileSync(path, contents, options);
  return path;
}

/** The live processes of a process group. */
function members(group) {
  const rows = execFileSync("ps", ["-A", "-o", "pgid=,stat="], { encoding: "utf8" }).split("\n");
  return rows.map((row) => row.trim().split(/\s+/)).filter(([id, state]) => id === group && !state.startsWith("Z"));
}

/** A program that starts Chromium, and leaves its process id beside itself. */
export const browserScript = (flags = "") =>
  file("browser", `#!/bin/sh\necho $$ > "$0.pid"\nexec "${chromiumPath()}" "$@" --no-proxy-server ${flags}\n`, { mode: 0o755 });

/** Runs a command, and asserts that no process of its browser outlives it. `env` replaces the environment, and `more` adds to it. */
export async function runWithBrowser(args, { flags, env, more, started } = {}) {
  const browser = browserScript(flags);
  const result = await new Promise((resolve) => {
    const options = { env: env ?? { ...process.env, TOOLWATCH_BROWSER: browser, ...more } };
    const child = execFile(binary, args, options, (_, stdout, stderr) => resolve({ code: child.exitCode, stdout, stderr }));
    started?.(child);
  });
  if (existsSync(`${browser}.pid`)) {
    const group = readFileSync(`${browser}.pid`, "utf8").trim();
    await eventually("the browser to be gone", () => members(group).length === 0, 5);
  }
  return result;
}

/** Runs `toolwatch check`. */
export async function check(url, args = [], { steps, json = true, ...options } = {}) {
  const scenario = steps ? ["--scenario", file("scenario.json", JSON.stringify({ steps }))] : [];
  const result = await runWithBrowser(["check", url, ...args, ...scenario, ...(json ? ["--json"] : [])], options);
  if (!json || !result.stdout) return result;
  const report = JSON.parse(result.stdout);
  return { ...result, report, found: report.findings.map(({ tool, rule }) => `${tool} ${rule}`.trim()).sort() };
}

export function assertFound(result, code, expected) {
  const evidence = result.stderr + JSON.stringify(result.report?.findings, null, 1);
  assert.deepEqual(result.found, expected.toSorted(), evidence);
  assert.equal(result.code, code, evidence);
}

export function assertCouldNotRun({ code, stderr }, cause) {
  assert.match(stderr, cause);
  assert.equal(code, 2);
}
