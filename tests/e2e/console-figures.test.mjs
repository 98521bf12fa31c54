// Every figure is a link to exactly the calls that it counted. Over seeded traffic, each link is followed and compared.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launchBrowser } from "./support/browser.mjs";
import { startCollector } from "./support/collector.mjs";
import { call, consoleTab, lateSuccess, store } from "./support/console.mjs";

let seed = 18;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
const pick = (...values) => values[Math.floor(random() * values.length)];

const EDGE = "Mozilla/5.0 (X11) Chrome/156.0.0.0 Safari/537.36 Edg/156.0";
const BAD_INPUT = [["/items/0/size", "enum"], ["/items/12/size", "enum"], ["/id", "required"], ["/id", "type"], ["", "type"]];

function randomCall(tool, visit, secondsAgo) {
  const outcome = pick("ok", "ok", "ok", "ok", "thrown", "returned_error", "deadline_missed", "invalid_input", "invalid_input", "stale", "handled", "cancelled", "abandoned");
  const attributes = { ...visit, "toolwatch.frozen": random() < 0.05, "toolwatch.result.is_error": ["returned_error", "handled"].includes(outcome) };
  if (!["thrown", "returned_error", "handled"].includes(outcome) && random() < (outcome === "invalid_input" ? 0.7 : 0.15)) {
    const [pointer, keyword] = pick(...BAD_INPUT);
    Object.assign(attributes, { "toolwatch.validation": "failed", "toolwatch.validation.pointer": pointer, "toolwatch.validation.keyword": keyword });
  } else if (outcome === "ok") {
    attributes["toolwatch.sample_weight"] = pick(1, 1, 10);
  }
  if (outcome !== "ok") {
    const [type, message] = pick(["TypeError", "Cannot read properties of null"], ["Error", "The size is unknown"]);
    Object.assign(attributes, { "error.type": outcome === "thrown" ? type : outcome, "exception.type": type, "exception.message": message });
  }
  const made = call(tool, outcome, attributes, { secondsAgo, ms: outcome === "deadline_missed" ? 10_000 : pick(3, 100, 125, 6400, 9000) });
  return outcome === "deadline_missed" && random() < 0.6 ? [made, lateSuccess(made, tool, { ...visit, "toolwatch.read_only": random() < 0.3 })] : [made];
}

function randomVisit(number, secondsAgo) {
  const resource = {
    "service.name": pick("shop", "shop", "bank"),
    "deployment.environment.name": pick("production", "production", ""),
    "service.version": pick(secondsAgo > 40_000 ? "1" : "2", secondsAgo > 9000 ? "1" : "2", ""),
    "toolwatch.device": pick("glasses", "glasses", "desktop"),
    "browser.language": pick("de-DE", "ja", ""),
    "user_agent.original": pick(EDGE, ""),
  };
  const visit = { "session.id": `visit-${number}`, "user.id": pick("ada", "bo", "") };
  return [resource, [0, 1, 2, 3].flatMap((step) => randomCall(pick("buy", "buy", "find"), visit, secondsAgo - step))];
}

let collector, browser, tab;
before(async () => {
  [collector, browser] = await Promise.all([startCollector(), launchBrowser()]);
  tab = await consoleTab(browser, collector.admin);
  // From half a minute to three days ago, so that every range cuts through rollups and raw rows.
  await store(collector, Array.from({ length: 200 }, (_, number) => randomVisit(number, 30 + 260_000 * random() ** 2)));
});
after(async () => {
  await browser?.close();
  await collector?.stop();
});

/** The calls that an address of the Calls page lists, by their weights. */
async function listed(address) {
  const query = new URL(address).searchParams;
  assert.ok(["since", "until"].every((edge) => /^\d{4}-/.test(query.get(edge))), `${address} does not pin its range`);
  query.delete("last");
  const { calls } = await collector.api(`/api/v1/calls?${query}&limit=10000`);
  return calls.reduce((total, { weight }) => total + weight, 0);
}

const number = (text) => Number(text.replaceAll(/\D/g, ""));

test("every figure leads to the calls that it counted, also after more calls have come", async () => {
  const [{ group }] = (await collector.api("/api/v1/errors?app=shop")).errors;
  const pages = [
    "/",
    "/?since=7d&device=glasses&language=ja",
    "/tool?app=shop&tool=buy&since=50h",
    "/tool?app=shop&tool=buy&since=5h&until=20m&user=ada",
    "/errors?client=edge&outcome=thrown,invalid_input",
    `/error?app=shop&group=${group}&device=glasses`,
    "/releases?since=7d&app=shop",
    "/findings?release=2",
  ];
  const figures = new Map();
  for (const path of pages) {
    await tab.open(path);
    const found = await tab.page.locator("a.figure").evaluateAll((links) => links.map(({ href, title, textContent }) => ({ href, title, textContent })));
    assert.ok(found.length >= 3, `${path} has ${found.length} figures`);
    for (const { href, title, textContent } of found) {
      if (/\d( calls?)?$/.test(textContent)) assert.equal(number(textContent), number(title), href);
      assert.equal(figures.get(href) ?? number(title), number(title), href);
      figures.set(href, number(title));
    }
    const plain = await tab.page.locator("td.number:not(:has(a)), .tile strong:not(:has(a))").allTextContents();
    assert.deepEqual(plain.filter((text) => /^[\d,]+$/.test(text)), [], `${path} has counts that are no links`);
  }
  const kinds = new Set([...figures].flatMap(([href, calls]) => (calls > 0 && new URL(href).searchParams.get("only")?.split(",")) || []));
  for (const kind of ["failed", "harmful", "bad_input", "crashed", "refused", "late_success", "not_failed", "is_error", "no_keyword", "no_release", "no_environment"]) {
    assert.ok(kinds.has(kind), `the traffic gave no figure of ${kind} calls`);
  }

  await store(collector, Array.from({ length: 20 }, (_, number) => randomVisit(1000 + number, -5)));
  for (const [href, calls] of figures) assert.equal(await listed(href), calls, href);

  const [href, calls] = [...figures].find(([href, calls]) => href.includes("crashed") && calls > 0);
  await tab.open(href.slice(collector.admin.length));
  assert.deepEqual([await tab.page.locator("tbody tr").count(), number(await tab.page.locator(".total").textContent())], [calls, calls]);
  assert.deepEqual(tab.complaints, []);
});

test("so does a bar of a chart, also one that the range cuts", async () => {
  const { page, open, titled } = tab;
  for (const [chart, ...keys] of [["Calls by outcome", "Home"], ["Calls by outcome", "End"], ["Calls by duration", "Home", "ArrowRight"], ["Calls by duration", "End", "ArrowLeft"]]) {
    await open("/tool?app=shop&tool=buy&since=790m&until=10m");
    await page.getByRole("group", { name: chart }).locator("svg").waitFor();
    await page.getByRole("group", { name: chart }).focus();
    for (const key of keys) await page.keyboard.press(key);
    const shown = (await page.locator(".tip:visible b").allTextContents()).reduce((total, text) => total + number(text), 0);
    await page.keyboard.press("Enter");
    await titled("Calls");
    assert.equal(await listed(page.url()), shown, `${chart}, ${keys}`);
  }
});
