// The Compose stack's ClickHouse users, loaded into the embedded engine beside that engine's own.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { binary, startCollector, toolwatch } from "./support/collector.mjs";
import { stockTracer } from "./support/opentelemetry.mjs";
import { eventually, freePort, launch, root, scratch } from "./support/process.mjs";

test("the collector's user can migrate, write and erase, and Grafana's can only read", async (t) => {
  const dir = scratch();
  // The engine needs its own `default` and `toolwatch` users in order to start.
  const users = readFileSync(join(root, "deploy/compose/clickhouse-users.xml"), "utf8")
    .replace('<default remove="remove"/>', "")
    .replaceAll(/(<\/?)toolwatch>/g, "$1collector>");
  mkdirSync(join(dir, "engine/users.d"), { recursive: true });
  writeFileSync(join(dir, "engine/users.d/compose.xml"), users);
  const port = await freePort();
  const passwords = { TOOLWATCH_ENGINE_PASSWORD: "e", CLICKHOUSE_WRITER_PASSWORD: "w", CLICKHOUSE_READER_PASSWORD: "r" };
  const engine = launch(binary, ["engine", "--data-dir", dir, "--port", port], { env: { ...process.env, ...passwords } });
  t.after(engine.stop);
  await engine.printed(/listening/);

  const asWriter = ["--clickhouse-url", `http://collector:w@127.0.0.1:${port}/toolwatch`];
  const asGrafana = async (query, key = "r") => {
    const headers = { "x-clickhouse-user": "grafana", "x-clickhouse-key": key };
    const url = `http://127.0.0.1:${port}/?database=toolwatch&max_execution_time=20`;
    return (await fetch(url, { method: "POST", headers, body: query })).text();
  };
  const collector = await startCollector({ args: asWriter });
  try {
    const { tracer, finish } = stockTracer(OTLPTraceExporter, collector.ingest, { "service.name": "shop" });
    const attributes = { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "pay", "session.id": "s1" };
    tracer.startSpan("execute_tool pay", { attributes }).end();
    await finish();
    await eventually("the call", async () => (await collector.api("/api/v1/tools?app=shop")).tools[0].calls === 1);
    await collector.settle();
  } finally {
    await collector.stop();
  }

  assert.equal(await asGrafana("SELECT SpanName FROM otel_traces"), "execute_tool pay\n");
  assert.match(await asGrafana("SELECT 1", ""), /Authentication failed/);
  for (const query of ["TRUNCATE TABLE calls", "INSERT INTO calls (app) VALUES ('x')", "SELECT * FROM system.users"]) {
    assert.match(await asGrafana(query), /ACCESS_DENIED|READONLY/, query);
  }
  await toolwatch(["erase", "--session", "s1", ...asWriter]);
  assert.equal(await asGrafana("SELECT count() FROM calls"), "0\n");
});
