// OTLP over gRPC, from the stock exporters for Node and Python, and from a plain gRPC client.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { Client, Metadata, credentials, status } from "@grpc/grpc-js";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-grpc";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { startCollector } from "./support/collector.mjs";
import { eventually, freePort, launch, program, root, scratch } from "./support/process.mjs";

const CONFIG = `
limits.max_request_mb = 4
apps.node.keys = ["pk_node"]
apps.python.keys = ["pk_python"]
apps.proxied.keys = ["pk_proxied"]
apps.slow = { keys = ["pk_slow"], client_spans_per_second = 10 }
apps.spent = { keys = ["pk_spent"], client_spans_per_second = 1 }
`;
const method = (signal, service) => `/opentelemetry.proto.collector.${signal}.v1.${service}/Export`;
const TRACES = method("trace", "TraceService");

let collector;
before(async () => (collector = await startCollector({ config: CONFIG })));
after(() => collector?.stop());

function keyed(key) {
  const metadata = new Metadata();
  if (key) metadata.set("x-toolwatch-key", key);
  return metadata;
}

async function fromNode(url, key, compression, count) {
  const exporter = new OTLPTraceExporter({ url, metadata: keyed(key), compression, timeoutMillis: 60_000 });
  const processor = new BatchSpanProcessor(exporter, { maxQueueSize: count, maxExportBatchSize: count });
  const provider = new BasicTracerProvider({ spanProcessors: [processor] });
  const attributes = { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": compression, pad: "x".repeat(2000) };
  for (let n = 0; n < count; n++) provider.getTracer("e2e").startSpan("call", { attributes }).end();
  await provider.shutdown();
}

/** Gives what the exporter logged. Its address, key and compression come from OpenTelemetry's own variables. */
async function fromPython(key, compression, ...batches) {
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.ingest,
    OTEL_EXPORTER_OTLP_HEADERS: `x-toolwatch-key=${key}`,
    OTEL_EXPORTER_OTLP_TIMEOUT: "60",
    ...(compression === "gzip" && { OTEL_EXPORTER_OTLP_COMPRESSION: "gzip" }),
  };
  const args = [join(root, "tests/e2e/fixtures/grpc_exporter.py"), compression, ...batches.map(String)];
  return (await promisify(execFile)(join(root, ".tools/python/bin/python"), args, { env })).stderr;
}

/** One call with these very bytes. Gives its error, or else its reply. */
async function call(path, bytes, key, options) {
  const client = new Client(new URL(collector.ingest).host, credentials.createInsecure(), options);
  const same = (buffer) => buffer;
  const answer = await new Promise((done) => client.makeUnaryRequest(path, same, same, bytes, keyed(key), (error, reply) => done(error ?? reply)));
  client.close();
  return answer;
}

async function stored(app) {
  await collector.settle();
  return collector.sql(`SELECT tool, device, count() FROM calls WHERE app = '${app}' GROUP BY ALL ORDER BY tool`);
}

test("calls from the stock Node exporter are stored, gzipped or not", async () => {
  for (const compression of ["gzip", "none"]) await fromNode(collector.ingest, "pk_node", compression, 600);
  assert.deepEqual(await stored("node"), [["gzip", "server", "600"], ["none", "server", "600"]]);
});

test("calls from the stock Python exporter are stored, gzipped or not", async () => {
  for (const compression of ["gzip", "none"]) assert.equal(await fromPython("pk_python", compression, 3, 2), "");
  assert.deepEqual(await stored("python"), [["gzip", "server", "5"], ["none", "server", "5"]]);
});

test("over the rate limit, the Python exporter waits as long as it is told and loses nothing", async () => {
  // The first batch takes the whole allowance of ten seconds.
  const log = await fromPython("pk_slow", "none", 100, 50);
  const [, waited, told] = log.match(/RESOURCE_EXHAUSTED.* retrying in (\d+)\.00s.*retry in (\d+) s/) ?? assert.fail(log);
  assert.equal(waited, told);
  assert.deepEqual(await stored("slow"), [["none", "server", "150"]]);
});

test("each refusal has the specification's code, and RetryInfo only if a retry can succeed", async () => {
  const empty = Buffer.alloc(0);
  // One field that OTLP does not define.
  const padding = (bytes) => Buffer.concat([Buffer.from([0x7a, 0x80, 0x80, 0x80 | ((bytes >> 14) & 0x7f), bytes >> 21]), Buffer.alloc(bytes)]);
  const compressed = (algorithm) => ({ "grpc.default_compression_algorithm": algorithm });
  assert.deepEqual(await call(TRACES, padding(1 << 20), "pk_spent"), empty);
  for (const [request, code, cause, retry = false] of [
    [[TRACES, padding(1 << 20), "pk_spent"], status.RESOURCE_EXHAUSTED, /rate limit/, true],
    [[TRACES, empty], status.UNAUTHENTICATED, /x-toolwatch-key/],
    [[TRACES, empty, "pk_wrong"], status.UNAUTHENTICATED, /no configured app/],
    [[TRACES, Buffer.from([0x0a, 0x09]), "pk_node"], status.INVALID_ARGUMENT, /not valid OTLP/],
    [[TRACES, padding(5 << 20), "pk_node"], status.RESOURCE_EXHAUSTED, /over 4 MiB;/],
    [[TRACES, padding(5 << 20), "pk_node", compressed(2)], status.RESOURCE_EXHAUSTED, /over 4 MiB once unzipped/],
    [[TRACES, empty, "pk_node", compressed(1)], status.UNIMPLEMENTED, /gzip/],
    [[method("logs", "LogsService"), empty], status.UNIMPLEMENTED, /only traces/],
    [[method("metrics", "MetricsService"), padding(1 << 20)], status.UNIMPLEMENTED, /only traces/],
  ]) {
    const error = await call(...request);
    assert.match(error.details, cause);
    assert.equal(error.code, code, error.details);
    assert.equal(error.metadata.get("grpc-status-details-bin").some((details) => details.includes("google.rpc.RetryInfo")), retry);
  }
});

test("a bad span is rejected alone, with its cause", async () => {
  const oneEmptySpan = Buffer.from([0x0a, 4, 0x12, 2, 0x12, 0]);
  assert.match(`${await call(TRACES, oneEmptySpan, "pk_node")}`, /1 rejected: malformed id/);
});

test("logs and metrics over HTTP get a 404 that says why", async () => {
  for (const [signal, type] of [["logs", "application/json"], ["metrics", "application/x-protobuf"]]) {
    const reply = await fetch(`${collector.ingest}/v1/${signal}`, { method: "POST", headers: { "content-type": type }, body: Buffer.alloc(1 << 20) });
    assert.deepEqual([reply.status, reply.headers.get("content-type")], [404, type]);
    assert.match(await reply.text(), /Toolwatch takes only traces/);
  }
});

test("the Compose stack's proxy passes gRPC and HTTP alike", async (t) => {
  const [dir, port] = [scratch(), await freePort()];
  const site = readFileSync(join(root, "deploy/compose/Caddyfile"), "utf8").replaceAll("collector:4318", new URL(collector.ingest).host);
  // With no certificate, HTTP/2 has to be allowed in the clear.
  writeFileSync(join(dir, "Caddyfile"), `{\n admin off\n default_bind 127.0.0.1\n servers {\n protocols h1 h2c\n }\n}\n${site}`);
  const url = `http://127.0.0.1:${port}`;
  const caddy = launch(program("caddy"), ["run"], { cwd: dir, env: { HOME: dir, TOOLWATCH_DOMAIN: url } });
  t.after(() => caddy.stop());
  await eventually("the proxy", async () => (await fetch(`${url}/healthz`)).ok);
  await fromNode(url, "pk_proxied", "gzip", 2);
  assert.deepEqual(await stored("proxied"), [["gzip", "server", "2"]]);
});
