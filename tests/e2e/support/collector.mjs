import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { eventually, launch, root, scratch } from "./process.mjs";

export const binary =
  process.env.TOOLWATCH_BIN ?? resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/toolwatch");

/** Runs a command of the real binary to its end. Rejects unless it exits with 0. */
export const toolwatch = (args, options) => promisify(execFile)(binary, args, options);

// The first start on a machine downloads the engine.
const START_SECONDS = 600;

async function start(command, { config, args = [], dir = scratch(), env = {} }) {
  const flags = ["--data-dir", dir, "--ingest-addr", "127.0.0.1:0", "--admin-addr", "127.0.0.1:0"];
  if (config) {
    writeFileSync(join(dir, "toolwatch.toml"), config);
    flags.push("--config", join(dir, "toolwatch.toml"));
  }
  const server = launch(binary, [command, "--log-format", "json", ...flags, ...args], { env: { ...process.env, ...env } });
  const [line] = await server.printed(/^.*"listening".*\n/m, START_SECONDS);
  const url = (name) => `http://${line.match(new RegExp(`"${name}":"(?:http://)?([^"/]+)`))[1]}`;
  const admin = url("admin");
  await eventually("the collector to be ready", async () => (await fetch(`${admin}/readyz`)).ok).catch(async (cause) => {
    await server.stop();
    throw new Error(`the collector did not become ready:\n${server.output()}`, { cause });
  });

  const dataDir = command === "demo" ? join(dir, "demo") : dir;
  return {
    ...server,
    dir,
    admin,
    ingest: url("ingest"),
    /** The JSON answer to a GET on the admin listener. */
    async api(path) {
      const response = await fetch(admin + path);
      if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
      return response.json();
    },
    /** Waits until all that has been acknowledged is in every table. A batch reaches them one by one. */
    settle() {
      const began = Date.now();
      return eventually("the spool to drain", async () => {
        const waited = (Date.now() - began) / 1000;
        const metrics = await (await fetch(`${admin}/metrics`)).text();
        const value = (name) => Number(metrics.match(new RegExp(`^toolwatch_spool_${name} (.*)`, "m"))[1]);
        return value("bytes") === 0 || value("oldest_age_seconds") < waited;
      });
    },
    /** A query's rows, each as an array of strings. */
    async sql(query) {
      const { stdout } = await toolwatch(["sql", "--data-dir", dataDir, "--format", "TabSeparatedRaw", query]);
      return stdout.split("\n").filter(Boolean).map((row) => row.split("\t"));
    },
  };
}

/** `toolwatch serve` on free ports. Options: `config` (TOML), `args`, `dir`, `env`. Call `stop()` when done. */
export const startCollector = (options = {}) => start("serve", options);

/** `toolwatch demo`, likewise. `app` is the sample app's URL; the option `history` is the fleet's past. */
export async function startDemo({ history = "0s", args = [], ...options } = {}) {
  const demo = await start("demo", { ...options, args: ["--app-addr", "127.0.0.1:0", "--history", history, ...args] });
  const [, app] = await demo.printed(/Sample app +(\S+)\/\n/);
  return { ...demo, app };
}
