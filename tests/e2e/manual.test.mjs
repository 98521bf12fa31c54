// The manual's examples, read out of the manual and run. Only their addresses are replaced.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { buildSync } from "esbuild";
import { assertFound, check, file, serveApp } from "./check/support.mjs";
import { agentFor, launchBrowser, serveSite } from "./support/browser.mjs";
import { binary, startCollector } from "./support/collector.mjs";
import { eventually, root, scratch } from "./support/process.mjs";

const cwd = scratch();
let collector, browser;

before(async () => {
  collector = await startCollector({ dir: join(cwd, "toolwatch-data") });
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), collector?.stop()]));

/** The one code block of a page that holds `mark`, pointed at this test's collector. */
function example(page, mark) {
  const blocks = [...readFileSync(join(root, page), "utf8").matchAll(/^```\w*\n([^]*?)^```/gm)].map(([, block]) => block);
  const found = blocks.filter((block) => block.includes(mark));
  assert.equal(found.length, 1, `blocks of ${page} that hold ${mark}`);
  return found[0]
    .replaceAll(/http:\/\/127\.0\.0\.1:4318|https:\/\/telemetry\.example\.com/g, collector.ingest)
    .replaceAll("http://127.0.0.1:9464", collector.admin);
}

function shell(script) {
  const env = { ...process.env, PATH: dirname(binary) + delimiter + process.env.PATH, TOOLWATCH_CONSOLE_URL: collector.admin };
  return promisify(execFile)("bash", ["-ec", script], { cwd, env });
}

async function visit(t, source, options) {
  const { url } = await serveApp(t, { source }, options);
  const page = await browser.newPage();
  t.after(() => page.close());
  const agent = await agentFor(page);
  await page.goto(url + (options?.path ?? ""));
  return { page, agent };
}

/** A tool's stored calls, oldest first, once there are `count`. */
const stored = (tool, count = 1) =>
  eventually(`${count} calls of ${tool}`, async () => {
    const { calls } = await collector.api(`/api/v1/calls?tool=${tool}`);
    return calls.length >= count && calls.reverse();
  });

/** The stored calls of a page's visit, oldest first, once there are `count`. */
function storedOf(page, count) {
  return eventually(`${count} calls of the visit`, async () => {
    const session = await page.evaluate(`JSON.parse(sessionStorage["toolwatch:1:shop"] ?? "[]")[0]`);
    const { calls } = await collector.api(`/api/v1/calls?session=${session}`);
    return calls.length >= count && calls.reverse();
  });
}

const outcomes = (calls) => calls.map(({ outcome }) => outcome);
const tool = (name) => `write("${name}", undefined, () => "done");`;
const IMPORT = `import { callOf, init } from "@toolwatch/sdk";`;

test("getting started leads to a call in the API and in SQL, and erase removes it", async (t) => {
  const doc = "docs/getting-started.md";
  const { page } = await visit(t, tool("first"), { head: example(doc, "<script") });
  await page.evaluate(`(async () => { ${example(doc, "executeTool")} })()`);
  const [{ session }] = await stored("first");
  await collector.settle();
  assert.match((await shell(example(doc, "toolwatch sql"))).stdout, /"tool":"first".*first\tok\t1\n$/);
  assert.equal((await shell(example("docs/api.md", "curl"))).stdout, `{"calls":[],"next":null}`);

  await shell(example("docs/privacy-and-security.md", "erase").replace(/\b[\da-f]{16,}\b/, session));
  assert.deepEqual((await collector.api("/api/v1/calls?tool=first")).calls, []);
});

test("each way to start the SDK reports a call", async (t) => {
  const ways = {
    readme_tag: ["", example("README.md", "<script")],
    sdk_tag: ["", example("docs/sdk.md", "<script")],
    package_tag: ["", example("sdk-wasm/README.md", "<script")],
    package_import: [example("sdk-wasm/README.md", "import"), ""],
  };
  for (const [name, [source, head]] of Object.entries(ways)) {
    const { agent } = await visit(t, source + tool(name), { head });
    await agent.call(name, {});
  }
  for (const name of Object.keys(ways)) assert.equal((await stored(name))[0].app, "shop");
});

test("the SDK's page: routes, deadlines and callOf", async (t) => {
  const source = `import { callOf } from "@toolwatch/sdk";
    ${example("docs/sdk.md", "routes")} ${example("docs/sdk.md", "call.traceparent")}
    write("checkout", undefined, execute);`;
  const statuses = [200, 404, 410, 402];
  const answer = (status) => (request, response) => response.writeHead(status).end(JSON.stringify(request.headers.traceparent));
  const routes = Object.fromEntries(statuses.map((status) => [`/api/carts/${status}/pay`, answer(status)]));
  const { page, agent } = await visit(t, source, { routes, path: "cart" });
  const parents = [];
  for (const cart of statuses) parents.push((await agent.call("checkout", { cart })).output);
  await page.evaluate(`history.pushState(null, "", "/help")`);
  parents.push((await agent.call("checkout", { cart: 200 })).output);

  const calls = await storedOf(page, 5);
  assert.deepEqual(outcomes(calls), ["ok", "invalid_input", "stale", "handled", "stale"]);
  assert.deepEqual(parents, calls.map((call) => `00-${call.trace_id}-${call.span_id}-01`));
  assert.equal(calls[0].attributes["toolwatch.deadline_ms"], "45000");
});

test("the SDK's page: a backend on another origin must allow traceparent", async (t) => {
  const allowing = (headers) => (_, response) => response.writeHead(200, { "access-control-allow-origin": "*", ...headers }).end("{}");
  const backend = await serveSite({
    "/api/carts/allowed/pay": allowing({ "access-control-allow-headers": "traceparent" }),
    "/api/carts/refused/pay": allowing({}),
  });
  t.after(backend.stop);
  const source = `${IMPORT} init({ endpoint: "${collector.ingest}", app: "shop" });
    ${example("docs/sdk.md", "call.traceparent").replace("/api/", `${backend.url}/api/`)}
    write("checkout", undefined, execute);`;
  const { page, agent } = await visit(t, source);
  for (const cart of ["allowed", "refused"]) await agent.call("checkout", { cart });
  assert.deepEqual(outcomes(await storedOf(page, 2)), ["ok", "thrown"]);
});

test("the SDK's page: one classify serves every tool", async (t) => {
  const source = `${IMPORT} class BadArgument extends Error {}
    ${example("docs/sdk.md", "classify(")}
    write("checkout", undefined, ({ why }) => ({ ok: false, why }));
    write("search_products", undefined, () => Promise.reject(new BadArgument("no query")));`;
  const { page, agent } = await visit(t, source);
  for (const why of ["signed_out", "bank_down"]) await agent.call("checkout", { why });
  await agent.call("search_products", {});
  assert.deepEqual(outcomes(await storedOf(page, 3)), ["handled", "returned_error", "invalid_input"]);
});

test("the SDK's page: a visit that sampling keeps stands for ten", async (t) => {
  const head = `<script>sessionStorage["toolwatch:1:shop"] = '["0000000011111111"]'</script>`;
  const { page, agent } = await visit(t, IMPORT + example("docs/sdk.md", "sampleRate") + tool("search_products") + tool("checkout"), { head });
  for (const name of ["search_products", "checkout"]) await agent.call(name, {});
  const said = ({ attributes }) => ["sample_rate", "sample_weight", "visit_weight"].map((key) => attributes[`toolwatch.${key}`]);
  assert.deepEqual((await storedOf(page, 2)).map(said), [["0.1", "10", "10"], [undefined, undefined, "10"]]);
});

test("the SDK's page: beforeSend keeps a user's name out of every record", async (t) => {
  const { agent } = await visit(t, IMPORT + example("docs/sdk.md", "beforeSend") + tool("orders"), { path: "users/u-417/orders" });
  await agent.call("orders", {});
  const [call] = await stored("orders");
  await collector.settle();
  assert.equal(call.path, "/users/:id/orders");
  assert.doesNotMatch(JSON.stringify(await collector.api(`/api/v1/sessions/${call.session}`)), /u-417/);
});

const PAY = `function pay(card) {
  if (card === "broken") throw new RangeError("No such currency");
  return card === "expired" ? { ok: false, error: "declined" } : "paid";
}`;

test("the hooks' example keeps the real error", async (t) => {
  const source = `${IMPORT}
    import { createElement as h } from "react";
    import { createRoot } from "react-dom/client";
    init({ endpoint: "${collector.ingest}", app: "shop" });
    ${PAY}
    ${example("docs/assistant-ui.md", "useWebMCP(")}
    createRoot(document.body.appendChild(document.createElement("div"))).render(h(Cart));`;
  const { page, agent } = await visit(t, source);
  for (const card of ["good", "expired", "broken"]) await agent.call("checkout", { card });
  const calls = await storedOf(page, 3);
  assert.deepEqual(outcomes(calls), ["ok", "returned_error", "thrown"]);
  assert.equal(calls.at(-1).error_type, "RangeError");
});

test("assistant-ui's example keeps the real error", async (t) => {
  const source = `${IMPORT}
    import { AssistantRuntimeProvider, unstable_useWebMcpProvider, useAssistantTool, useLocalRuntime } from "@assistant-ui/react";
    import { createElement as h } from "react";
    import { createRoot } from "react-dom/client";
    init({ endpoint: "${collector.ingest}", app: "shop" });
    ${PAY}
    ${example("docs/assistant-ui.md", "watchTools")}
    const definition = { toolName: "checkout", ...tools.checkout };
    const Tools = () => (unstable_useWebMcpProvider(), useAssistantTool(definition), null);
    const App = () => h(AssistantRuntimeProvider, { runtime: useLocalRuntime({ run() {} }) }, h(Tools));
    createRoot(document.body.appendChild(document.createElement("div"))).render(h(App));`;
  const { page, agent } = await visit(t, source);
  for (const card of ["good", 4242, "expired", "broken"]) await agent.call("checkout", { card });
  const calls = await storedOf(page, 4);
  assert.deepEqual(outcomes(calls), ["ok", "invalid_input", "returned_error", "thrown"]);
  assert.equal(calls.at(-1).error_type, "RangeError");
});

test("the tool that suits the glasses passes check", async (t) => {
  const source = `document.body.append("The shop"); ${example("docs/meta-glasses.md", "registerTool")}`;
  const { url } = await serveApp(t, { source }, { routes: { "/products": (_, response) => response.end("Red boots") } });
  const result = await check(url);
  assertFound(result, 0, []);
  assert.ok(result.report.tools[0].derived_calls > 0);
});

test("the scenario passes on a sound app", async (t) => {
  const { url } = await serveApp(t, { file: "sound.js" });
  // Its time limit is for an idle machine.
  const scenario = example("docs/check.md", "present:").replace("within: 2s", "within: 9s");
  assertFound(await check(url, ["--scenario", file("scenario.yaml", scenario)]), 0, []);
});

test("lint prints what the manual shows", async () => {
  const lines = example("docs/findings.md", "toolwatch lint").split("\n");
  const commands = lines.filter((line) => line.startsWith("$ ")).map((line) => line.slice(2));
  await assert.rejects(shell(commands.join("\n")), { code: 1, stdout: lines.slice(commands.length).join("\n") });
});

test("source maps are uploaded under their paths", async () => {
  buildSync({ stdin: { contents: "console.log(1)" }, outfile: join(cwd, "dist/assets/app.js"), sourcemap: true });
  await shell(example("docs/errors.md", "sourcemaps upload"));
  const { sourcemaps } = await collector.api("/api/v1/sourcemaps?app=shop&release=1.4.2");
  assert.deepEqual(sourcemaps.map(({ file }) => file), ["assets/app.js"]);
});
