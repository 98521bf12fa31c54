// Any OpenTelemetry SDK works with the collector: here, the stock one for JavaScript.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { ROOT_CONTEXT, SpanKind, SpanStatusCode, defaultTextMapGetter } from "@opentelemetry/api";
import { W3CTraceContextPropagator } from "@opentelemetry/core";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { agentFor, launchBrowser, serveSite } from "./support/browser.mjs";
import { startCollector } from "./support/collector.mjs";
import { stockTracer } from "./support/opentelemetry.mjs";
import { eventually } from "./support/process.mjs";
import { startPrometheus } from "./support/prometheus.mjs";

let collector, prometheus;

before(async () => {
  collector = await startCollector();
  prometheus = await startPrometheus(collector.admin);
});

after(() => Promise.all([prometheus?.stop(), collector?.stop()]));

for (const [app, Exporter] of [["json", JsonExporter], ["protobuf", ProtobufExporter]]) {
  test(`calls from the stock ${app} exporter reach ClickHouse, the API and Prometheus`, async () => {
    const { tracer, finish } = stockTracer(Exporter, collector.ingest, { "service.name": app, "service.version": "3.1" });
    const startTime = Date.now() - 5000;
    const begin = (tool, attributes) =>
      tracer.startSpan(`call ${tool}`, { startTime, attributes: { "gen_ai.tool.name": tool, ...attributes } });

    const found = begin("find", { "gen_ai.operation.name": "execute_tool" });
    found.end(startTime + 250);
    const thrown = begin("pay", { "gen_ai.operation.name": "execute_tool" });
    thrown.recordException(new RangeError("The amount is negative"));
    thrown.setStatus({ code: SpanStatusCode.ERROR }).end(startTime + 40);
    begin("ship", { "mcp.method.name": "tools/call", "error.type": "tool_error" })
      .setStatus({ code: SpanStatusCode.ERROR })
      .end(startTime + 1500);
    tracer.startSpan("not a call").end();
    await finish();

    const rows = await eventually("the calls", async () => {
      const stored = await collector.sql(`SELECT tool, outcome, duration_ns, release FROM calls WHERE app = '${app}' ORDER BY tool`);
      return stored.length >= 3 && stored;
    });
    assert.deepEqual(rows, [
      ["find", "ok", "250000000", "3.1"],
      ["pay", "thrown", "40000000", "3.1"],
      ["ship", "returned_error", "1500000000", "3.1"],
    ]);

    const [pay] = (await collector.api(`/api/v1/calls?app=${app}&tool=pay`)).calls;
    assert.deepEqual(
      [pay.trace_id, pay.span_id, pay.error_type, pay.error_message, Date.parse(pay.time)],
      [thrown.spanContext().traceId, thrown.spanContext().spanId, "RangeError", "The amount is negative", startTime],
    );

    await eventually("a scrape with the calls", async () => {
      const counts = await prometheus.query(`sum by (outcome, tool) (toolwatch_tool_calls_total{app="${app}"}) > 0`);
      assert.deepEqual(counts, { "ok find": 1, "thrown pay": 1, "returned_error ship": 1 });
      return true;
    });
  });
}

test("callOf's traceparent puts a backend's span in the call's trace", async (t) => {
  const backend = stockTracer(ProtobufExporter, collector.ingest, { "service.name": "shop-backend" });
  const site = await serveSite({
    "/": (_, response) =>
      response.setHeader("content-type", "text/html").end(`
        <script src="${collector.ingest}/sdk.js" data-app="shop"></script>
        <script>
          document.modelContext.registerTool({
            name: "check_stock",
            description: "Says how many are left.",
            execute: () => fetch("/stock", { headers: { traceparent: Toolwatch.callOf().traceparent } }).then((r) => r.json()),
          });
        </script>`),
    "/stock": (request, response) => {
      const caller = new W3CTraceContextPropagator().extract(ROOT_CONTEXT, request.headers, defaultTextMapGetter);
      backend.tracer.startSpan("GET /stock", { kind: SpanKind.SERVER }, caller).end();
      response.end(JSON.stringify({ left: 4 }));
    },
  });
  const browser = await launchBrowser();
  t.after(() => Promise.all([browser.close(), site.stop()]));
  const page = await browser.newPage();
  await page.goto(site.url);
  const { output } = await (await agentFor(page)).call("check_stock", {});
  assert.deepEqual(output, { left: 4 });
  // No flush: the SDK sends by itself.
  await backend.finish();

  const call = await eventually("the call", async () => (await collector.api("/api/v1/calls?app=shop")).calls[0]);
  await collector.settle();
  const { spans } = await collector.api(`/api/v1/traces/${call.trace_id}`);
  assert.deepEqual(spans.map(({ name }) => name).sort(), ["GET /stock", "execute_tool check_stock"]);
  assert.equal(spans.find(({ name }) => name === "GET /stock").parent_span_id, call.span_id);
});
