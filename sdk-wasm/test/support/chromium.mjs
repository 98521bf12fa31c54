import { chromium } from "playwright-core";
import { chromiumPath } from "../../../tests/e2e/support/browser.mjs";

const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run", "--disable-quic"];

export function launch({ webmcp = true, backForwardCache = false, args = [] } = {}) {
  return chromium.launch({
    executablePath: chromiumPath(),
    chromiumSandbox: process.getuid() !== 0,
    args: [...QUIET, ...args, ...(webmcp ? ["--enable-features=WebMCP"] : [])],
    ignoreDefaultArgs: backForwardCache ? ["--disable-back-forward-cache"] : [],
  });
}
