// Spans to fill a collector with, and a browser tab on its console.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";

export const id = (bytes) => randomBytes(bytes).toString("hex");
export const pairs = (object) => Object.entries(object).map(([key, value]) => ({ key, value: { stringValue: String(value) } }));

export function span(name, attributes, { secondsAgo = 5, ms = 20, ...fields } = {}) {
  const start = Date.now() - Math.round(secondsAgo * 1000);
  return { name, traceId: id(16), spanId: id(8), startTimeUnixNano: `${start}000000`, endTimeUnixNano: `${start + ms}000000`, attributes: pairs(attributes), ...fields };
}

export function call(tool, outcome, attributes, fields) {
  const all = { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool, "toolwatch.outcome": outcome, ...attributes };
  return span(`execute_tool ${tool}`, all, fields);
}

/** The record of a missed call that then ended ok. */
export function lateSuccess(missed, tool, attributes = {}) {
  const { traceId, spanId: parentSpanId, startTimeUnixNano, endTimeUnixNano } = missed;
  return span("toolwatch.late_result", { "gen_ai.tool.name": tool, "toolwatch.late.outcome": "ok", ...attributes }, { traceId, parentSpanId, startTimeUnixNano, endTimeUnixNano });
}

/** Posts groups of `[resource, spans]`, and gives the response. */
export function post(collector, groups, { key = "", headers = {} } = {}) {
  const resourceSpans = groups.map(([resource, spans]) => ({ resource: { attributes: pairs(resource) }, scopeSpans: [{ spans }] }));
  return fetch(`${collector.ingest}/v1/traces?key=${key}`, { method: "POST", headers: { "content-type": "application/json", ...headers }, body: JSON.stringify({ resourceSpans }) });
}

/** The same, and waits until they can be read. */
export async function store(collector, groups, options) {
  assert.equal((await post(collector, groups, options)).status, 200);
  await collector.settle();
}

/** A tab on the console at `base`. `complaints` collects what no page may do: throw, break its policy, or ask elsewhere. */
export async function consoleTab(browser, base, options = {}) {
  const page = await browser.newPage({ colorScheme: "light", ...options });
  const complaints = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => /Content Security Policy|Trusted/.test(message.text()) && complaints.push(message.text()));
  page.on("request", (request) => request.url().startsWith(base) || complaints.push(request.url()));
  const loaded = () => page.locator("main[aria-busy=false]").waitFor();
  return {
    page,
    complaints,
    card: (name) => page.getByRole("region", { name, exact: typeof name === "string" }),
    /** Waits for the page of this title, with all its parts. */
    titled: (name) => page.getByRole("heading", { level: 1, name }).waitFor().then(loaded),
    open: (path) => page.goto(base + path).then((response) => loaded().then(() => response)),
  };
}
