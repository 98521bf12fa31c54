// Photographs every page of a running collector, at a desktop's width and at a phone's:
//
//   node tests/screenshots.mjs http://127.0.0.1:9464 OUT_DIR [light|dark]
import { join } from "node:path";
import { launchBrowser } from "./e2e/support/browser.mjs";

const [admin, folder, colorScheme = "light"] = process.argv.slice(2);
/** Pages are also worth seeing with no data, and with no ClickHouse. */
const first = async (route, list) => (await (await fetch(`${admin}/api/v1/${route}`)).json())[list]?.[0];
const { app, tool } = (await first("tools", "tools")) ?? { app: "shop", tool: "buy" };
const { group } = (await first("errors?outcome=thrown", "errors")) ?? { group: "f".repeat(16) };
const { trace_id, session } = (await first("calls?outcome=deadline_missed&until=1m", "calls")) ?? { trace_id: "f".repeat(32), session: "visit" };
const pages = {
  overview: "/?since=15m",
  tool: `/tool?${new URLSearchParams({ app, tool })}`,
  goals: "/goals",
  paths: "/paths",
  errors: "/errors",
  error: `/error?group=${group}`,
  calls: "/calls?limit=20",
  trace: `/trace?id=${trace_id}`,
  session: `/session?id=${session}`,
  releases: "/releases",
  budgets: "/budgets",
  findings: "/findings",
  alerts: "/alerts",
  runbooks: "/runbooks",
  setup: "/setup",
  unknown: "/nothing",
};

const browser = await launchBrowser();
for (const [suffix, viewport] of Object.entries({ "": { width: 1360, height: 800 }, "-phone": { width: 390, height: 760 } })) {
  const page = await browser.newPage({ colorScheme, viewport });
  for (const [name, path] of Object.entries(pages)) {
    await page.goto(admin + path);
    await page.locator("main[aria-busy=false]").waitFor();
    await page.screenshot({ path: join(folder, `${name}${suffix}.png`), fullPage: true });
  }
}
await browser.close();
