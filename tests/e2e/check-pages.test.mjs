// `toolwatch check` on awkward schemas, and on pages that take their time, change under it or come from another Chrome.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assertFound, check, folder, serveApp } from "./check/support.mjs";

describe("check", { concurrency: 2 }, () => {
  test("works where getTools() has Chrome 160's shape, with a frame that has tools of its own", async (t) => {
    const source = `
      const { getTools } = ModelContext.prototype;
      const members = ["name", "title", "description", "inputSchema", "outputSchema", "annotations", "origin"];
      const asTool = (old) => Object.create({ ...Object.fromEntries(members.map((key) => [key, old[key] ?? null])), source: old.window });
      ModelContext.prototype.getTools = async function () { return (await getTools.call(this)).map(asTool); };
      if (window === top) {
        read("outer", object({ city: text("The city.") }), () => "sunny");
        write("shape", undefined, async () => JSON.stringify(await document.modelContext.getTools()));
        document.body.append(Object.assign(document.createElement("iframe"), { src: "/frame" }));
      } else {
        read("inner", undefined, () => "framed");
      }`;
    const steps = [{ call: "inner", expect: { result: "framed" } }, { call: "shape", expect: { contains: "[{},{}" } }];
    const result = await check((await serveApp(t, { source })).url, ["--profile", "chrome"], { steps });
    assertFound(result, 1, ["outer accepts_invalid_input"]);
  });

  test("says so where it could call nothing, and accepts known findings", async (t) => {
    const { url } = await serveApp(t, { source: `document.body.append("Shop"); write("pay", object({ id: { type: "string" } }), () => "paid")` });
    const plain = await check(url, ["--profile", "chrome"], { json: false });
    assert.match(plain.stdout, /1 warning\n\nWARNING: no tool was called.*readOnlyHint.*\n$/);
    assert.equal(plain.code, 0);

    const junit = join(folder(), "check.xml");
    const flags = ["--profile", "chrome", "--strict", "--ignore", "parameter_undescribed:pay", "--junit", junit];
    assertFound(await check(url, flags), 1, []);
    assert.match(readFileSync(junit, "utf8"), /<failure type="nothing_called"/);
    assertFound(await check(url, flags, { steps: [{ call: "pay", input: { id: "1" } }] }), 0, []);
    assert.match(readFileSync(junit, "utf8"), /tests="3" failures="0"[^]*name="step 1: call pay"/);
  });

  test("meets patterns and alternatives, tries every choice, and never guesses at a tool that writes", async (t) => {
    const source = `
      const code = { ...text("Three letters."), pattern: "^[A-Z]{3}$" };
      const isCode = (value) => typeof value === "string" && /^[A-Z]{3}$/.test(value);
      const only = (holds) => (input) => (holds(input) ? "fine" : { error: "invalid input" });
      read("airport", object({ code }), only(({ code }) => isCode(code)));
      read("route", object({ stops: { type: "array", description: "Codes.", items: code } }), only(({ stops }) => Array.isArray(stops) && stops.every(isCode)));
      const prices = { s: { euros: 1 }, m: { euros: 2 } };
      const sizes = ["s", "m", "l"];
      read("price", object({ size: { ...text("The size."), enum: sizes } }), ({ size }) => (sizes.includes(size) ? prices[size].euros : { error: "invalid size" }));
      const either = object({ id: text("The id."), email: text("The address.") }, []);
      const one = only((input) => Object.keys(input).length === 1 && typeof Object.values(input)[0] === "string");
      write("invite", { ...either, oneOf: [{ required: ["id"] }, { required: ["email"] }] }, one);
      write("rename", { ...either, minProperties: 1, maxProperties: 1 }, one);
      write("never", { ...either, not: { type: "object" } }, () => "ran");`;
    const result = await check((await serveApp(t, { source })).url, ["--profile", "chrome", "--call", "invite,rename,never"]);
    assertFound(result, 1, ["price call_failed"]);
    assert.match(result.report.findings[0].message, /"size":"l"/);
    const first = (name) => result.report.calls.find(({ tool }) => tool === name);
    assert.deepEqual(["airport", "route", "invite", "rename", "never"].map((name) => first(name)?.outcome), ["ok", "ok", "ok", "ok", undefined]);
    assert.ok(result.report.calls.some(({ tool, input, outcome }) => tool === "invite" && input.email && outcome === "ok"));
  });

  test("finds a tool whose input crashes a React render, with or without an error boundary", async (t) => {
    const source = `
      import { Component, createElement as h } from "react";
      import { createRoot } from "react-dom/client";
      class Boundary extends Component {
        state = {};
        static getDerivedStateFromError = () => ({ failed: true });
        render() { return this.state.failed ? "Sorry" : this.props.children; }
      }
      const List = ({ tags }) => tags.map((tag) => tag).join();
      const showing = (wrap) => ({ tags }) => {
        if (!(Array.isArray(tags) || tags?.[0] === "[")) return { error: "invalid tags" };
        createRoot(document.body.appendChild(document.createElement("div"))).render(wrap(h(List, { tags })));
        return "shown";
      };
      const tags = object({ tags: { type: "array", description: "The tags.", items: { type: "string" } } });
      read("bare", tags, showing((list) => list));
      read("guarded", tags, showing((list) => h(Boundary, null, list)));
      read("innocent", undefined, () => "fine");
      setInterval(() => window.analytics.track(), 20);`;
    const result = await check((await serveApp(t, { source })).url, ["--ignore", "non_scalar_parameter"]);
    assertFound(result, 1, ["bare stringified_input_mishandled", "guarded stringified_input_mishandled"]);
    for (const { message } of result.report.findings) assert.match(message, /made the page throw TypeError: \w+.map is not a function/);
  });

  test("blames nothing on a tool that navigates from a timer, or on the calls after it", async (t) => {
    const source = `document.body.append("Shop");
      for (const ms of [100, 1200]) read("leave_" + ms, undefined, () => (setTimeout(() => location.assign("/next"), ms), "leaving"));
      read("slow", undefined, (_, { signal }) => sleep(1500, signal).then(() => "done"));
      read("last", undefined, () => (setTimeout(() => location.assign("/next"), 100), "leaving"));`;
    assertFound(await check((await serveApp(t, { source })).url), 0, []);
  });

  test("reports what Chrome has against a form", async (t) => {
    const source = `document.body.innerHTML = \`
      <form toolname="nameless" tooldescription="Sends."><label>Guest <input id="lost" required></label></form>
      <form toolname="mute"><input name="q" toolparamdescription="What."></form>
      <form toolname="vague" tooldescription="Finds."><input name="q"></form>
      <form toolname="sound" tooldescription="Books."><label>Guest <input name="q"></label></form>
      <form><input></form>\``;
    const result = await check((await serveApp(t, { source })).url, ["--profile", "chrome", "--ignore", "parameter_undescribed"]);
    assertFound(result, 1, ["nameless form_invalid", "mute form_invalid", "vague form_field_unclear"]);
    assert.match(result.report.findings.find(({ tool }) => tool === "nameless").message, /<input id="lost" required="">/);
  });

  test("waits for tools that the page has promised, and hands an id from step to step", async (t) => {
    const source = `
      write("search", undefined, () => ({ content: [{ type: "text", text: '{"places": [{"id": 7, "slug": "a/b"}]}' }] }));
      document.modelContext?.waitForToolsUntil?.(sleep(3500).then(() => write("save", undefined, ({ id }) => ({ id, at: location.pathname }))));`;
    const steps = [
      { call: "search", save: { id: "places[0].id", slug: "places.0.slug" } },
      { go: "/places/${slug}" },
      { call: "save", input: { id: "${id}" }, expect: { result: { id: 7, at: "/places/a%2Fb" } } },
      { call: "search", save: { lost: "places.1.id" } },
      { call: "save", input: { id: "${lost}" } },
    ];
    const { report } = await check((await serveApp(t, { source })).url, ["--profile", "chrome", "--wait", "1s"], { steps });
    assert.deepEqual(report.steps.map(({ message }) => message?.split(/[:,]/)[0]), [undefined, undefined, undefined, "the result has no places.1.id to save", "it needs ${lost}"]);
    assert.equal(report.calls.length, 3);
  });

  test("gives the page the language that is asked for", async (t) => {
    const source = `write("language", undefined, async () => [navigator.language, (1.5).toLocaleString(), await (await fetch("/asked")).text()])`;
    const app = await serveApp(t, { source }, { routes: { "/asked": (request, response) => response.end(request.headers["accept-language"].split(",")[0]) } });
    const steps = [{ call: "language", expect: { result: ["de-DE", "1,5", "de-DE"] } }];
    assertFound(await check(app.url, ["--language", "de_de"], { steps }), 0, []);
  });
});
