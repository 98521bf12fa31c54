// The peer: OpenTelemetry's web SDK and OTLP exporter, around a tool in the way its docs suggest.
// It records the same attributes as Toolwatch, and validates and classifies nothing.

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
    }),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ url: `${location.origin}/v1/traces` }))],
  });
  provider.register();
  const tracer = provider.getTracer("webmcp");

  const wrap = (tool) => ({
    execute(input) {
      const span = tracer.startSpan(`execute_tool ${tool.name}`, {
        attributes: {
          "gen_ai.operation.name": "execute_tool",
          "gen_ai.tool.name": tool.name,
          "session.id": "0123456789abcdef",
          "url.path": location.pathname,
          "toolwatch.registered_path": "/places",
        },
      });
      const end = (result) => {
        span.setAttributes({ "toolwatch.outcome": "ok", "toolwatch.validation": "passed", "toolwatch.result.size": 24 });
        span.end();
        return result;
      };
      const result = tool.execute(input);
      return result instanceof Promise ? result.then(end) : end(result);
    },
  });
  return { wrap, flush: () => provider.forceFlush() };
};
