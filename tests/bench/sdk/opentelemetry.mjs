// The peer: OpenTelemetry's web SDK and OTLP exporter, around a tool in the way its docs suggest.
// It records the same attributes of a call as Toolwatch. It validates and classifies nothing, and reports no registrations.

import { SpanStatusCode } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, WebTracerProvider } from "@opentelemetry/sdk-trace-web";

globalThis.startPeer = () => {
  const provider = new WebTracerProvider({
    resource: resourceFromAttributes({
      "service.name": "shop",
      "service.version": "1.4.2",
      "deployment.environment.name": "production",
      "telemetry.sdk.name": "opentelemetry",
      "telemetry.sdk.version": "2.12.0",
      "browser.language": navigator.language,
      "browser.brands": navigator.userAgentData.brands.map(({ brand }) => brand),
    }),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ url: `${location.origin}/v1/traces` }))],
  });
  provider.register();
  const tracer = provider.getTracer("webmcp");

  const wrap = (tool) => ({
    ...tool,
    async execute(input) {
      const span = tracer.startSpan(`execute_tool ${tool.name}`, {
        attributes: {
          "gen_ai.operation.name": "execute_tool",
          "gen_ai.tool.name": tool.name,
          "session.id": "0123456789abcdef",
          "url.path": location.pathname,
          "toolwatch.registered_path": "/places",
        },
      });
      try {
        const result = await tool.execute(input);
        span.setAttributes({ "toolwatch.outcome": "ok", "toolwatch.validation": "passed", "toolwatch.result.size": 24 });
        return result;
      } catch (error) {
        span.setAttributes({ "toolwatch.outcome": "thrown", "toolwatch.validation": "passed", "error.type": error.name });
        span.recordException(error);
        span.setStatus({ code: SpanStatusCode.ERROR });
        throw error;
      } finally {
        span.end();
      }
    },
  });
  return { wrap, prepare: wrap, flush: () => provider.forceFlush() };
};
