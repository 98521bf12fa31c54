// Real MCP servers and clients, traced with the examples of docs/mcp-servers.md as they are written.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SpanKind, trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { z } from "zod";
import { startCollector } from "./support/collector.mjs";
import { stockTracer } from "./support/opentelemetry.mjs";
import { eventually, root, scratch } from "./support/process.mjs";

const manual = readFileSync(join(root, "docs/mcp-servers.md"), "utf8");
const examples = (language) => [...manual.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, code]) => code).join("\n");

let collector;
before(async () => (collector = await startCollector()));
after(() => collector?.stop());

async function runPython(app) {
  const script = join(scratch(), "calls.py");
  writeFileSync(script, examples("python") + readFileSync(new URL("mcp/calls.py", import.meta.url), "utf8"));
  const env = { PATH: process.env.PATH, OTEL_EXPORTER_OTLP_ENDPOINT: collector.ingest, OTEL_SERVICE_NAME: app };
  await promisify(execFile)(join(root, ".tools/python/bin/python"), [script, app], { env });
}

/** An app's calls, oldest first, once no earlier span can still become one. */
async function callsOf(app) {
  // A client's span alone counts after its wait, and waits end in the order in which they began.
  const { tracer, finish } = stockTracer(OTLPTraceExporter, collector.ingest, { "service.name": `after-${app}` });
  tracer.startSpan("MCP send tools/call alone", { kind: SpanKind.CLIENT, attributes: { "mcp.method.name": "tools/call" } }).end();
  await finish();
  const alone = await eventually("the lone client's call", async () => (await collector.api(`/api/v1/calls?app=after-${app}`)).calls[0]);
  const { spans } = await collector.api(`/api/v1/traces/${alone.trace_id}`);
  assert.deepEqual([alone.tool, ...spans.map((span) => span.record)], ["alone", "call"]);
  return (await collector.api(`/api/v1/calls?app=${app}`)).calls.reverse();
}

const verdicts = (calls) => calls.map((call) => `${call.tool} ${call.outcome} ${call.attributes["toolwatch.validation.pointer"] ?? ""}`.trim());

test("FastMCP: a call through a traced client and a mounted server counts once, with its session", async () => {
  await runPython("fastmcp");
  const calls = await callsOf("fastmcp");
  assert.deepEqual(verdicts(calls), ["ok", "invalid_input /city", "returned_error", "returned_error"].map((end) => `weather_forecast ${end}`));
  assert.ok(calls.every((call) => call.session && call.device === "server"));
  assert.equal(calls[2].attributes["toolwatch.exception.cause"], "KeyError: 'station'");
  assert.equal((await collector.api(`/api/v1/traces/${calls[0].trace_id}`)).spans.filter(({ name }) => name.endsWith("forecast")).length, 5);
  const [tool, ...others] = (await collector.api("/api/v1/tools?app=fastmcp")).tools;
  assert.deepEqual([tool.failures, tool.deadline_ms, others], [2, null, []]);
  assert.match(await (await fetch(`${collector.admin}/metrics`)).text(), /^toolwatch_tool_calls_total\{app="fastmcp".*outcome="ok".* 1(\.0)?$/m);
});

test("the official Python SDK: the server's span stands for the call, though the client's comes first", async () => {
  await runPython("official");
  const calls = await callsOf("official");
  assert.deepEqual(verdicts(calls), ["ok", "invalid_input /city", "returned_error", "returned_error"].map((end) => `forecast ${end}`));
  const { spans } = await collector.api(`/api/v1/traces/${calls[0].trace_id}`);
  assert.deepEqual(spans.map((span) => `${span.record}: ${span.name}`), ["other: MCP send tools/call forecast", "call: tools/call forecast"]);
});

test("the official TypeScript SDK: bad arguments are the caller's, and a bad result is the tool's", async () => {
  const { tracer, finish } = stockTracer(OTLPTraceExporter, collector.ingest, { "service.name": "typescript" });
  trace.setGlobalTracerProvider({ getTracer: () => tracer });
  const source = examples("js").replace("@opentelemetry/api", import.meta.resolve("@opentelemetry/api"));
  const { traceTools } = await import(`data:text/javascript,${encodeURIComponent(source)}`);

  const server = new McpServer({ name: "weather", version: "1" });
  server.registerTool("forecast", { inputSchema: { city: z.string() }, outputSchema: { degrees: z.number() } }, ({ city }) => {
    if (city === "Atlantis") throw new Error("no station");
    return { content: [], structuredContent: { degrees: city === "Oslo" ? "cold" : 20 } };
  });
  const [near, far] = InMemoryTransport.createLinkedPair();
  far.sessionId = randomBytes(8).toString("hex");
  await server.connect(far);
  traceTools(far);
  const client = new Client({ name: "agent", version: "1" });
  await client.connect(near);
  for (const input of [{ city: "Rome" }, { town: "Rome" }, { city: "Atlantis" }, { city: "Oslo" }]) {
    await client.callTool({ name: "forecast", arguments: input });
  }
  await Promise.all([client.close(), finish()]);
  await collector.settle();

  const { calls } = await collector.api(`/api/v1/calls?session=${far.sessionId}`);
  assert.deepEqual(calls.map((call) => call.outcome).sort(), ["invalid_input", "ok", "returned_error", "returned_error"]);
});

test("Traceloop's and AgentCat's spans are calls", async () => {
  const { tracer, finish } = stockTracer(OTLPTraceExporter, collector.ingest, { "service.name": "others" });
  const event = (type) => ({ kind: SpanKind.SERVER, attributes: { "mcp.event_type": type, "mcp.resource_name": "ship", "mcp.session_id": "ses_1" } });
  tracer.startSpan("find.tool", { attributes: { "traceloop.span.kind": "tool", "traceloop.entity.name": "find" } }).end();
  tracer.startSpan("mcp.server", { attributes: { "traceloop.span.kind": "server", "traceloop.entity.name": "mcp.server" } }).end();
  for (const type of ["mcp:tools/call", "mcp:resources/read"]) tracer.startSpan(type, event(type)).end();
  await finish();
  await collector.settle();
  const { calls } = await collector.api("/api/v1/calls?app=others");
  assert.deepEqual(calls.map((call) => [call.tool, call.session]).sort(), [["find", ""], ["ship", "ses_1"]]);
});
