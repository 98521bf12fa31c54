import { once } from "node:events";
import { createServer } from "node:http";
import { chromium } from "playwright-core";
import { eventually, program } from "./process.mjs";

export const chromiumPath = () => process.env.TOOLWATCH_CHROMIUM ?? program("chromium", "chromium-browser", "google-chrome");

/** Headless Chromium, with its native WebMCP unless told otherwise. */
export function launchBrowser({ webmcp = true, backForwardCache = false } = {}) {
  return chromium.launch({
    executablePath: chromiumPath(),
    // Playwright turns the back/forward cache off, and a user's browser has it.
    ignoreDefaultArgs: backForwardCache ? ["--disable-back-forward-cache"] : [],
    args: [
      webmcp ? "--enable-features=WebMCP" : "--disable-blink-features=WebMCP",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--no-first-run",
      "--disable-quic",
    ],
  });
}

/** Calls a page's tools from outside it, through the DevTools protocol, as an agent does. */
export async function agentFor(page) {
  const session = await page.context().newCDPSession(page);
  const frames = new Map();
  const responses = new Map();
  session.on("WebMCP.toolsAdded", ({ tools }) => tools.forEach(({ name, frameId }) => frames.set(name, frameId)));
  session.on("WebMCP.toolResponded", (response) => responses.set(response.invocationId, response));
  await session.send("WebMCP.enable");
  return {
    /** Gives the browser's `toolResponded` event: `status`, and `output` or `exception`. */
    async call(toolName, input) {
      const frameId = await eventually(`${toolName} to be registered`, () => frames.get(toolName));
      const { invocationId } = await session.send("WebMCP.invokeTool", { frameId, toolName, input });
      return eventually(`${toolName} to respond`, () => responses.get(invocationId));
    },
  };
}

const notFound = (_, response) => response.writeHead(404).end();

/** Serves `routes`, a map from a path to a request handler, on a free loopback port. */
export async function serveSite(routes, otherwise = notFound) {
  const server = createServer((request, response) => (routes[request.url] ?? otherwise)(request, response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}
