// Starts Toolwatch or rotel, each against a fresh ClickHouse. Linux only: it reads /proc.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const TOOLWATCH = process.env.TOOLWATCH_BIN ?? here("../../../target/release/toolwatch");
const ROTEL_DIR = here("../../../.tools/rotel");
const ROTEL = join(ROTEL_DIR, "rotel/rotel-agent");
const CONFIG = `[apps.shop]
keys = ["pk_bench"]
origins = ["https://shop.example"]
spans_per_second = 10000000
client_spans_per_second = 10000000`;

export function install() {
  if (!process.env.TOOLWATCH_BIN) execFileSync("cargo", ["build", "--release", "--locked"], { cwd: here("../../.."), stdio: "inherit" });
  execFileSync(TOOLWATCH, ["engine", "--fetch-only"]);
  if (!existsSync(ROTEL)) execFileSync("python3", ["-m", "pip", "install", "-q", "--target", ROTEL_DIR, "rotel==0.0.1a15"]);
}

export async function until(what, attempt) {
  for (const end = Date.now() + 300_000; Date.now() < end; await sleep(20)) {
    if (await attempt().catch(() => false)) return;
  }
  throw new Error(`gave up waiting for ${what}`);
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

const running = new Set();
process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));

function run(program, args, env = {}) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: "ignore" });
  running.add(child);
  const exited = once(child, "exit").then(() => running.delete(child));
  return { pid: child.pid, stop: (signal) => (child.kill(signal), exited) };
}

function cpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

const writtenBytes = (pid) => Number(/^write_bytes: (\d+)/m.exec(readFileSync(`/proc/${pid}/io`, "utf8"))[1]);

/** `name` is "toolwatch" or "rotel". */
export async function start(name) {
  const dir = mkdtempSync(join(tmpdir(), "toolwatch-bench-"));
  const [db, port, other] = [await freePort(), await freePort(), await freePort()];
  const engine = run(TOOLWATCH, ["engine", `--data-dir=${dir}/db`, `--port=${db}`, "--memory-mb=4096"], { TOOLWATCH_ENGINE_PASSWORD: "bench" });
  const sql = async (body) => {
    const reply = await fetch(`http://127.0.0.1:${db}/?user=toolwatch&password=bench`, { method: "POST", body });
    const text = await reply.text();
    if (!reply.ok) throw new Error(text);
    return text.trim();
  };
  await until("ClickHouse", () => sql("SELECT 1"));
  const enginePid = Number(execFileSync("pgrep", ["-P", `${engine.pid}`]));

  let collector;
  if (name === "toolwatch") {
    writeFileSync(`${dir}/config.toml`, CONFIG);
    const url = `http://toolwatch:bench@127.0.0.1:${db}/toolwatch`;
    collector = run(TOOLWATCH, ["serve", `--config=${dir}/config.toml`, `--data-dir=${dir}/data`, `--clickhouse-url=${url}`, `--ingest-addr=127.0.0.1:${port}`, `--admin-addr=127.0.0.1:${other}`]);
    await until("Toolwatch", async () => (await fetch(`http://127.0.0.1:${other}/readyz`)).ok);
  } else {
    await sql("CREATE DATABASE otel");
    await sql(readFileSync(here("otel_traces.sql"), "utf8"));
    const exporter = Object.entries({ endpoint: `http://127.0.0.1:${db}`, database: "otel", user: "toolwatch", password: "bench", "async-insert": "false" });
    collector = run(ROTEL, ["start", "--exporter=clickhouse", `--otlp-http-endpoint=127.0.0.1:${port}`, `--otlp-grpc-endpoint=127.0.0.1:${other}`, ...exporter.map(([key, value]) => `--clickhouse-exporter-${key}=${value}`)]);
    await until("rotel", async () => {
      const socket = connect(port, "127.0.0.1");
      await once(socket, "connect");
      return socket.destroy();
    });
  }
  const table = name === "toolwatch" ? "toolwatch.calls" : "otel.otel_traces";
  return {
    port,
    sql,
    table,
    admin: `http://127.0.0.1:${other}`,
    stored: async () => Number(await sql(`SELECT count() FROM ${table}`)),
    cpu: () => ({ collector: cpuSeconds(collector.pid), engine: cpuSeconds(enginePid) }),
    /** What both processes have sent to the disk, and how often ClickHouse has written to a file. */
    written: async () => ({
      mb: (writtenBytes(collector.pid) + writtenBytes(enginePid)) / 1e6,
      files: Number(await sql("SELECT sum(value) FROM system.events WHERE event = 'WriteBufferFromFileDescriptorWrite'")),
    }),
    peakMb: () => Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${collector.pid}/status`, "utf8"))[1]) / 1024,
    stopEngine: () => engine.stop(),
    async stop() {
      await collector.stop("SIGKILL");
      await engine.stop();
      rmSync(dir, { recursive: true });
    },
  };
}
