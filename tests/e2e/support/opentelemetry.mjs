import { resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";

/** The stock OpenTelemetry SDK, sending to the collector at `ingest` through `Exporter`. */
export function stockTracer(Exporter, ingest, resource) {
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes(resource),
    spanProcessors: [new BatchSpanProcessor(new Exporter({ url: `${ingest}/v1/traces` }))],
  });
  return { tracer: provider.getTracer("e2e"), finish: () => provider.shutdown() };
}
