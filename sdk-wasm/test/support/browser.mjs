// Opens pages that load the built SDK.

import assert from "node:assert/strict";
import { after, afterEach } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { launch } from "./chromium.mjs";
import { startSite } from "./site.mjs";

export const TAG = `<script src="/sdk.js" data-app="shop" data-key="pk_1" data-release="1.4.2" data-environment="production"></script>`;
/** For tests that call `Toolwatch.init` themselves. */
export const BARE_TAG = `<script src="/sdk.js"></script>`;

const hang = () => delay(40_000, undefined, { ref: false }).then(() => assert.fail("the page's script did not end"));

const uncaught = [];
afterEach(() => assert.deepEqual(uncaught.splice(0).flat(), []));

const browsers = new Map();
after(() => Promise.all([...browsers.values()].map(async (browser) => (await browser).close())));

/** What every test page has. `invoke` goes through the host, as an agent's call does. */
function helpers() {
  globalThis.sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  globalThis.never = () => new Promise(() => {});
  globalThis.add = (name, execute, more, options) => document.modelContext.registerTool({ name, description: "A tool.", execute, ...more }, options);
  globalThis.invoke = async (name, input = {}, options) => {
    const context = document.modelContext;
    const tool = (await context.getTools()).find((candidate) => candidate.name === name);
    const polyfilled = (context.native ?? context).__isWebMCPPolyfill;
    return context.executeTool(tool, polyfilled ? JSON.stringify(input) : input, options).catch((error) => `failed: ${error.name}`);
  };
}

/** Opens a page. The test fails if the page has an uncaught error that it has not taken from `errors`. */
export async function open(t, { html = TAG, path = "/", files, headers, before, context: contextOptions, init, waitUntil, ...browserOptions } = {}) {
  const key = JSON.stringify(browserOptions);
  if (!browsers.has(key)) browsers.set(key, launch(browserOptions));
  const context = await (await browsers.get(key)).newContext(contextOptions);
  const site = await startSite(t);
  const errors = [];
  t.after(() => Promise.race([context.close(), delay(10_000, undefined, { ref: false })]));
  uncaught.push(errors);
  Object.assign(site, { html: `<!doctype html>${init ? BARE_TAG : html}`, headers });
  Object.assign(site.files, files);
  await context.addInitScript(helpers);
  if (before) await context.addInitScript(before);
  const page = await context.newPage();
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(site.url + path, { waitUntil });
  if (init) await page.evaluate(`Toolwatch.init({ app: "shop", ...(${init})() }), 0`);

  /** Runs `script` in the page, flushes, and returns what it returned. */
  const run = async (script, argument) => {
    const value = await Promise.race([page.evaluate(script, argument), hang()]);
    await page.evaluate(() => globalThis[Symbol.for("toolwatch")].flush());
    return value;
  };
  return { site, page, context, errors, run };
}

export const outcomes = (site) => site.calls().map((call) => `${call.tool}: ${call.outcome}`);

/** Asserts that `actual` has these members, whatever else it has. */
export function assertHas(actual, wanted, message) {
  assert.deepEqual(Object.fromEntries(Object.keys(wanted).map((key) => [key, actual?.[key]])), wanted, message);
}

/** The SDK's warnings in the page's console, from now on. */
export function warningsOf(page) {
  const warnings = [];
  page.on("console", (message) => message.type() === "warning" && message.text().startsWith("[toolwatch]") && warnings.push(message.text()));
  return warnings;
}

/** Runs in the page. Makes calls with no host between, which is much faster. */
export function burst([ok, failing = 0]) {
  const tool = Toolwatch.wrap({ name: "a", execute: (input) => input });
  for (let index = 0; index < ok + failing; index++) tool.execute(index < ok ? {} : { error: "x" });
}
