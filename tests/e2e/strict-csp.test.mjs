// A page whose policy refuses wasm gets the same verdicts, from the fallback file that the collector serves.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { agentFor, launchBrowser, serveSite } from "./support/browser.mjs";
import { startCollector, toolwatch } from "./support/collector.mjs";
import { eventually } from "./support/process.mjs";

const TOOLS = `document.modelContext.registerTool({
  name: "set_volume",
  description: "Sets the volume.",
  inputSchema: { type: "object", properties: { level: { type: "integer", maximum: 10 } } },
  execute({ level }) {
    if (level > 10 || level === 0) throw new RangeError("Cannot set that level");
    return { level };
  },
});`;

let collector, browser;

before(async () => {
  collector = await startCollector();
  browser = await launchBrowser();
});

after(() => Promise.all([browser?.close(), collector?.stop()]));

const version = (await toolwatch(["--version"])).stdout.trim().split(" ")[1];

for (const [app, script, allowed, fetched] of [
  ["strict", "/sdk.js", "", ["/sdk.js", "/sdk-fallback.js"]],
  ["strict-versioned", `/sdk-${version}.js`, "", [`/sdk-${version}.js`, `/sdk-${version}-fallback.js`]],
  ["wasm-allowed", "/sdk.js", "'wasm-unsafe-eval'", ["/sdk.js"]],
]) {
  test(`the ${app} page loads ${fetched.join(" and ")}, and its calls are judged`, async (t) => {
    const policy = `default-src 'none'; script-src 'self' ${collector.ingest} ${allowed}; connect-src ${collector.ingest}`;
    const site = await serveSite({
      "/": (_, response) =>
        response
          .writeHead(200, { "content-type": "text/html", "content-security-policy": policy })
          .end(`<script src="${collector.ingest}${script}" data-app="${app}"></script><script src="/tools.js"></script>`),
      "/tools.js": (_, response) => response.setHeader("content-type", "text/javascript").end(TOOLS),
    });
    const page = await browser.newPage();
    t.after(() => Promise.all([page.close(), site.stop()]));
    const scripts = [];
    page.on("request", (request) => {
      const { origin, pathname } = new URL(request.url());
      if (origin === collector.ingest && pathname.endsWith(".js")) scripts.push(pathname);
    });
    await page.goto(site.url);
    const agent = await agentFor(page);
    assert.deepEqual((await agent.call("set_volume", { level: 3 })).output, { level: 3 });
    await agent.call("set_volume", { level: 11 });
    await agent.call("set_volume", { level: 0 });

    const rows = await eventually("three calls", async () => {
      const stored = await collector.sql(`SELECT validation_keyword, outcome, validation FROM calls WHERE app = '${app}' ORDER BY time`);
      return stored.length >= 3 && stored;
    });
    assert.deepEqual(rows, [["", "ok", "passed"], ["maximum", "invalid_input", "failed"], ["", "thrown", "passed"]]);
    assert.deepEqual(scripts, fetched);
  });
}
