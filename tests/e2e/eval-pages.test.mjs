// `toolwatch eval` on a live page in Chromium, with a stand-in for the model.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assertCouldNotRun, check, file, folder, runWithBrowser, serveApp } from "./check/support.mjs";
import { calling, scripted, serveProvider } from "./eval/provider.mjs";
import { evaluate } from "./eval/support.mjs";

const serveShop = (t, options) => serveApp(t, { file: "../eval/shop.js" }, options);
const count = (app, path) => app.requests.filter((request) => request === `GET ${path}`).length;
const small = { tool: "order", input: { size: "Small" } };
const orderSmall = calling("order", { size: "Small" });

describe("eval", { concurrency: 2 }, () => {
  test("names the stage of each failure, and runs no change that the case does not expect", async (t) => {
    const app = await serveShop(t);
    const rows = [
      ["pass", { calls: [small], after: [{ call: "orders.list", expect: { contains: "A1" } }], reply: { contains: "done" } }, [orderSmall]],
      ["discovery", { calls: [{ tool: "pay" }] }, []],
      ["discovery", { calls: [{ tool: "reload" }] }, [calling("reload")]],
      ["selection", { calls: [small] }, [calling("close_account")]],
      ["selection", { calls: [small] }, [orderSmall, orderSmall]],
      ["arguments", { calls: [small] }, [calling("order", { size: "Large" })]],
      ["execution", { calls: [{ tool: "stock" }, small] }, [calling("stock")]],
      ["execution", { calls: [{ tool: "hangs" }] }, [calling("hangs")]],
      ["state", { calls: [{ ...small, mock: { id: "A1" } }], after: [{ call: "orders.list", expect: { contains: "A1" } }] }, [orderSmall]],
      ["reply", { calls: [], reply: { max_words: 2 } }, [{ text: "Far too many words" }]],
    ];
    const provider = await serveProvider(t, scripted(Object.fromEntries(rows.map((row, index) => [`request ${index}`, row[2]]))));
    const cases = rows.map(([, rest], index) => ({ say: `request ${index}`, ...rest }));
    const { code, report, verdicts, evidence } = await evaluate(provider, cases, ["--url", app.url, "--jobs", "2"]);

    assert.deepEqual(verdicts, rows.map(([stage]) => stage), evidence);
    assert.equal(code, 1);
    assert.deepEqual([count(app, "/ordered"), count(app, "/closed")], [2, 0]);
    const failure = (index) => report.results[index].failures[0];
    assert.match(failure(2).message, /the glasses reserve its name/);
    assert.match(failure(5).message, /input.size is "Large", where "Small" is expected/);
    assert.deepEqual(failure(6).transcript.map(({ role, text }) => `${role} ${text}`), ["user request 6", "model ", "tool No stock list.", "model Done."]);
    assert.match(failure(7).message, /deadline_missed/);
  });

  test("gives each trial a fresh page in its language, whose tools come and go", async (t) => {
    const app = await serveShop(t);
    const answers = [calling("open_basket"), calling("pay", { id: "A1" }), calling("orders_list")];
    const provider = await serveProvider(t, scripted({ "Pay for A1": answers, "Bezahle A1": answers }));
    const cases = [{
      before: [{ call: "order", input: { size: "Small" }, save: { order: "id" } }],
      say: { en: "Pay for ${order}", de: "Bezahle ${order}" },
      calls: [{ tool: "open_basket" }, { tool: "pay", input: { id: "${order}" } }, { tool: "orders.list", expect: { result: { orders: [{ id: "A1" }] } } }],
    }];
    const { code, report, evidence } = await evaluate(provider, cases, ["--url", app.url, "--model", "anthropic:small", "--trials", "2", "--jobs", "2"]);

    assert.equal(code, 0, evidence);
    assert.deepEqual(report.summary.map(({ language, passed }) => [language, passed]), [["en", 2], ["de", 2]]);
    for (const { said, results, tools } of provider.asked) {
      assert.equal(tools.some(({ name }) => name === "pay"), results.length > 0);
      if (results[2]) assert.equal(JSON.parse(results[2]).language, said[0].startsWith("Pay") ? "en" : "de");
    }
  });

  test("shows each host's view, and names what the glasses dropped", async (t) => {
    const app = await serveShop(t);
    const provider = await serveProvider(t, ({ said: [said], results, tools }) => {
      const { size } = tools.find(({ name }) => name === "order").schema.properties;
      return results.length ? { text: "Done." } : calling("order", { size: said === "Large" ? said : (size.enum?.[0] ?? "small"), toppings: ["ham"] });
    });
    const stored = (toppings) => [{ call: "orders.list", expect: { result: { orders: [{ toppings }] } } }];
    const cases = [{ say: "A small one", calls: [small] }, { say: "Large", calls: [{ tool: "order", input: { toppings: ["ham"] } }], after: stored('["ham"]') }];
    const { report, verdicts, evidence } = await evaluate(provider, cases, ["--url", app.url, "--profile", "meta,chrome", "--jobs", "2"]);

    assert.deepEqual(verdicts, ["arguments", "pass", "pass", "state"], evidence);
    assert.deepEqual(report.results[0].dropped, ['order: enum ["Small","Large"] of "size"', 'order: items {"type":"string"} of "toppings"']);
    assert.deepEqual(report.results[0].under_chrome, { trials: 1, passed: 1 });
  });

  test("starts from a copy of a signed-in profile, and runs what --call allows", async (t) => {
    const app = await serveShop(t);
    const profile = ["--user-data-dir", folder()];
    await check(`${app.url}sign-in`, [...profile, "--profile", "chrome", "--timeout", "5s"]);
    const provider = await serveProvider(t, scripted({ Order: [orderSmall] }));
    const cases = [{ say: "Order", after: [{ call: "orders.list", expect: { result: { user: "u1", cookie: "session=s1", orders: [{ id: "A1" }] } } }] }];
    const { code, evidence } = await evaluate(provider, cases, ["--url", app.url, ...profile, "--call", "order", "--trials", "2", "--jobs", "1"]);
    assert.equal(code, 0, evidence);
  });

  test("--init writes cases that run and change nothing; a dead page costs no tokens", async (t) => {
    const app = await serveApp(t, { source: `write("wipe", object({ "a: b": text("Why.") }), () => fetch("/wiped"))` }, { routes: { "/down": (_, response) => response.writeHead(503).end() } });
    const path = join(folder(), "cases.yaml");
    assert.equal((await runWithBrowser(["eval", "--init", path, "--url", app.url])).code, 0);
    assertCouldNotRun(await runWithBrowser(["eval", "--init", path, "--url", app.url]), /exists/);

    const provider = await serveProvider(t, ({ said, results }) => (said[0].includes("leap") || results.length ? { text: "Done." } : calling("wipe", { "a: b": "c" })));
    assertCouldNotRun(await evaluate(provider, path, ["--url", `${app.url}down`]), /answered 503/);
    assert.deepEqual(provider.asked, []);
    const { verdicts } = await evaluate(provider, path, ["--url", app.url]);
    assert.deepEqual(verdicts, ["pass", "pass"], readFileSync(path, "utf8"));
    assert.equal(count(app, "/wiped"), 0);
  });

  test("fills in a form that waits for a person, as suites of webmcp-evals expect", async (t) => {
    const source = `document.body.innerHTML = '<form toolname="book" tooldescription="Books."><input name="who" toolparamdescription="The guest."><button>Go</button></form>'`;
    const suite = [{ messages: [{ role: "user", type: "message", content: "Book" }], expectedCall: [{ functionName: "book", result: "pending form submission" }] }];
    const provider = await serveProvider(t, scripted({ Book: [calling("book", { who: "me" })] }));
    const { code, evidence } = await evaluate(provider, file("evals.json", JSON.stringify(suite)), ["--url", (await serveApp(t, { source })).url]);
    assert.equal(code, 0, evidence);
  });
});
