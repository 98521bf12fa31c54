import { spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../..", import.meta.url));

const cleanups = [];
process.once("exit", () => cleanups.reverse().forEach((cleanup) => cleanup()));

/** The full path of the first of these programs that is on PATH or in .tools/bin. */
export function program(...names) {
  const folders = [...process.env.PATH.split(delimiter), join(root, ".tools/bin")];
  for (const path of names.flatMap((name) => folders.map((folder) => join(folder, name)))) {
    try {
      accessSync(path, constants.X_OK);
      return path;
    } catch {
      continue;
    }
  }
  throw new Error(`${names[0]} is not installed: run scripts/install-tools`);
}

/** A new folder that is removed when the tests end. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "toolwatch-e2e-"));
  cleanups.push(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Polls until `probe` gives something truthy without throwing, and returns that. */
export async function eventually(what, probe, seconds = 90) {
  const end = Date.now() + seconds * 1000;
  for (;;) {
    let cause;
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > end) throw new Error(`gave up waiting for ${what}: ${cause?.message ?? "not there"}`, { cause });
    await sleep(200);
  }
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a server that cannot outlive the tests, and collects what it prints. */
export function launch(command, args, options = {}) {
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "pipe"], ...options });
  const closed = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (output += text));
  cleanups.push(() => child.kill("SIGKILL"));
  return {
    pid: child.pid,
    output: () => output,
    /** The first match in its output. Fails at once if it exits first. */
    async printed(pattern, seconds) {
      const ending = () => child.exitCode ?? child.signalCode;
      await eventually(`${command} to print ${pattern}`, () => pattern.test(output) || ending() !== null, seconds);
      const match = output.match(pattern);
      if (!match) throw new Error(`${command} exited with ${ending()}:\n${output}`);
      return match;
    },
    /** Sends SIGTERM and gives the exit code. */
    async stop() {
      child.kill("SIGTERM");
      return (await closed)[0];
    },
  };
}
