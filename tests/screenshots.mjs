// Photographs every page of a running `toolwatch demo`:
//
//   node tests/screenshots.mjs http://127.0.0.1:9464 OUT_DIR [light|dark]
import { join } from "node:path";
import { launchBrowser } from "./e2e/support/browser.mjs";

const [admin, folder, colorScheme = "light"] = process.argv.slice(2);
const api = async (route) => (await fetch(`${admin}/api/v1/${route}`)).json();
const [{ app, tool }] = (await api("tools")).tools;
const [error] = (await api("errors?outcome=thrown")).errors;
const [call] = (await api("calls?outcome=deadline_missed&until=1m")).calls;
const pages = {
  overview: "/?since=15m",
  tool: `/tool?${new URLSearchParams({ app, tool })}`,
  errors: "/errors",
  error: `/error?group=${error.group}`,
  calls: "/calls?limit=20",
  trace: `/trace?id=${call.trace_id}`,
  session: `/session?id=${call.session}`,
  releases: "/releases",
  findings: "/findings",
};

const browser = await launchBrowser();
const page = await browser.newPage({ colorScheme, viewport: { width: 1360, height: 800 } });
for (const [name, path] of Object.entries(pages)) {
  await page.goto(admin + path);
  await page.locator("main[aria-busy=false]").waitFor();
  await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
}
await browser.close();
