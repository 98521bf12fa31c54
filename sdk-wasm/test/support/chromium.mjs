import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run", "--disable-quic"];

/** The `chromium` on PATH. */
export function launch({ webmcp = true, backForwardCache = false, args = [] } = {}) {
  return chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    chromiumSandbox: process.getuid() !== 0,
    args: [...QUIET, ...args, ...(webmcp ? ["--enable-features=WebMCP"] : [])],
    ignoreDefaultArgs: backForwardCache ? ["--disable-back-forward-cache"] : [],
  });
}
