// Declarative tools, through Chromium's own WebMCP.
/* global invoke, sleep */

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, open, outcomes, TAG } from "./support/browser.mjs";
import { until } from "./support/site.mjs";

const FORMS = `${TAG}
  <form id="auto" toolname="book" tooldescription="Books." toolautosubmit><input name="who" required><input name="seats" type="number" max="5"></form>
  <form id="manual" toolname="pay" tooldescription="Pays."><input name="amount"><button>Pay</button></form>
  <form toolname="search" tooldescription="Searches." toolautosubmit action="/blank"><input name="q"></form>
  <script>
    auto.onsubmit = manual.onsubmit = (event) => {
      event.preventDefault();
      const who = auto.who.value;
      if (!event.agentInvoked || who === "silent") return;
      event.respondWith(who === "reject" ? Promise.reject(new RangeError("full")) : who === "hang" ? never() : Promise.resolve(who === "error" ? { error: "x" } : "done"));
    };
  </script>`;

test("a self-submitting form's calls get their outcomes", async (t) => {
  const { site, run, errors } = await open(t, { html: FORMS });
  const answers = await run(async () => {
    const answers = [];
    for (const input of [{ who: "a" }, { who: "a", seats: 9 }, { nobody: 1 }, { who: "reject", seats: 1 }, { who: "error" }, { who: "silent" }]) answers.push(await invoke("book", input));
    const caller = new AbortController();
    document.modelContext.addEventListener("toolactivated", () => setTimeout(() => caller.abort()));
    const cancelled = new Promise((done) => document.modelContext.addEventListener("toolcancel", done));
    await Promise.all([invoke("book", { who: "hang" }, { signal: caller.signal }), cancelled]);
    document.forms.auto.requestSubmit(); // A person's submit is no call.
    return answers;
  });
  assert.equal(answers[0], "done");
  assert.deepEqual(errors.splice(0), ["full"]); // Chromium reports a rejected response, with or without the SDK.
  assert.deepEqual(site.calls().map((call) => `${call.outcome} ${call.validation} ${call["error.type"]}`), [
    "ok passed undefined", "invalid_input failed invalid_input", "invalid_input failed invalid_input", "thrown passed RangeError",
    "returned_error passed tool_error", "thrown passed missing_response", "cancelled passed cancelled",
  ]);
  assertHas(site.calls()[1], { "toolwatch.declarative": true, "toolwatch.validation.pointer": "/seats", "toolwatch.validation.keyword": "maximum" });
  const record = await until(() => site.named("register").find(({ tool }) => tool === "book"));
  assertHas(record, { "toolwatch.registration": "ok", "toolwatch.declarative": true });
  assert.equal(JSON.parse(record["toolwatch.descriptor"]).inputSchema.properties.seats.maximum, 5);
});

test("a form that waits for a person has no deadline, and reset or removal cancels it", async (t) => {
  const { site, page } = await open(t, { html: FORMS });
  await until(() => site.named("register").length === 3);
  await page.evaluate(async () => {
    const form = document.forms.manual;
    for (const act of [() => form.querySelector("button").click(), () => form.reset(), () => form.remove()]) {
      const activated = new Promise((done) => document.modelContext.addEventListener("toolactivated", done));
      const answer = invoke("pay", { amount: "1" });
      await activated.then(() => sleep(50)).then(act);
      await Promise.race([answer, sleep(500)]);
    }
  });
  await until(() => site.calls().length === 3 && site.named("unregister").length);
  assert.deepEqual(outcomes(site), ["pay: ok", "pay: cancelled", "pay: cancelled"]);
  assert.ok(site.calls().every((call) => call["toolwatch.deadline_ms"] === 0 && call.duration >= 49));
});

test("a form that navigates is ok", async (t) => {
  const { site, page } = await open(t, { html: FORMS });
  await page.evaluate(() => void invoke("search", { q: "x" }));
  await page.waitForURL("**/blank?q=x"); // Closing a page in mid-navigation can hang the browser's driver.
  await until(() => site.calls().length);
  assert.deepEqual(outcomes(site), ["search: ok"]);
});

for (const [name, handler] of Object.entries({
  "resets itself as its work ends": `event.respondWith(sleep(50).then(() => (form.reset(), "done")))`,
  "resets itself and then responds": `form.reset(); event.respondWith(Promise.resolve("done"))`,
  "removes itself as its work ends": `event.respondWith(sleep(50).then(() => (form.remove(), "done")))`,
  "disables a control while it works": `form.q.disabled = true; event.respondWith(sleep(300).then(() => "done"))`,
  "responds and removes itself at once": `event.respondWith(sleep(200).then(() => "done")); form.remove()`,
  "flushes and then responds": `Toolwatch.flush(); event.respondWith(Promise.resolve("done"))`,
  "only takes its time": `event.respondWith(sleep(200).then(() => "done"))`,
})) {
  test(`a form that ${name} is ok only if the agent got its answer`, async (t) => {
    const html = `${TAG}<form id="form" toolname="find" tooldescription="Finds." toolautosubmit><input name="q"><input name="matches"></form>
      <script>form.onsubmit = (event) => { event.preventDefault(); ${handler} }</script>`;
    const { site, run } = await open(t, { html });
    await until(() => site.named("register").length);
    const answer = await run(() => invoke("find", { q: "x" }));
    await until(() => site.calls().length);
    assert.deepEqual(outcomes(site), [answer === "done" ? "find: ok" : "find: cancelled"], answer);
  });
}

const formWith = (attributes, handler) => `${TAG}
  <form id="form" toolname="find" tooldescription="Finds." toolautosubmit action="/blank" ${attributes}>
    <fieldset><input name="q" required><input name="n" type="number" max="5"></fieldset>
  </form>
  <form><input name="other" required></form>
  <script>form.onsubmit = (event) => { event.preventDefault(); ${handler} }</script>`;

test("a novalidate form's input is judged by its constraints all the same", async (t) => {
  const { site, run } = await open(t, { html: formWith("novalidate", `event.respondWith(Promise.resolve(form.n.value > 5 ? { error: "too many" } : "done"))`) });
  await until(() => site.named("register").length);
  await run(async () => {
    for (const input of [{}, { q: "x", n: 9 }, { q: "x", n: 1 }]) await invoke("find", input);
  });
  const told = (call) => [call.outcome, call.validation, call["toolwatch.validation.pointer"], call["toolwatch.validation.keyword"]].filter(Boolean).join(" ");
  assert.deepEqual(site.calls().map(told), ["ok failed /q required", "invalid_input failed /n maximum", "ok passed"]);
});

for (const [name, handler] of Object.entries({
  "sets the location": `location.href = "/blank"`,
  "sets the location of a slow page": `location.assign("/slow")`,
  "submits the form itself": `form.submit()`,
  "navigates from a timer": `setTimeout(() => location.replace("/blank"), 100)`,
})) {
  test(`a handler that prevents the default and ${name} is ok`, async (t) => {
    const { site, page } = await open(t, { html: formWith("", handler) });
    await until(() => site.named("register").length);
    site.files["/slow"] = until(() => site.calls().length).then(() => "<p>slow");
    await page.evaluate(() => void invoke("find", { q: "x" }));
    await page.waitForURL(/blank|slow/);
    await until(() => site.calls().length);
    assert.deepEqual(outcomes(site), ["find: ok"]);
  });
}

for (const [name, handler] of Object.entries({
  "does nothing": "",
  "only changes the route": `history.pushState(0, "", "/results")`,
  "has its navigation taken by a router": `navigation.onnavigate = (event) => event.intercept(); location.href = "/results"`,
})) {
  test(`a handler that prevents the default and ${name} fails, as it does for the agent`, async (t) => {
    const { site, page } = await open(t, { html: formWith("", handler) });
    await until(() => site.named("register").length);
    assert.match(await page.evaluate(() => invoke("find", { q: "x" })), /^failed/);
    await until(() => site.calls().length);
    assertHas(site.calls()[0], { outcome: "thrown", "error.type": "missing_response" });
    assert.ok(site.calls()[0].duration < 1000, "the wait for a navigation is no part of the call");
  });
}

test("a person who leaves the page does not make a success of a missing response", async (t) => {
  const { site, page } = await open(t, { html: formWith("", "") });
  await until(() => site.named("register").length);
  await page.evaluate(() => invoke("find", { q: "x" }));
  await page.goto(`${site.url}/blank`);
  await until(() => site.calls().length);
  assert.deepEqual(outcomes(site), ["find: thrown"]);
});

/** Fires the tool events on `window`, as Chrome 155 does, and on the context too if `both`. */
function fireOnWindow(both) {
  for (const type of ["toolactivated", "toolcancel"]) {
    document.modelContext.addEventListener(type, (event) => {
      if (!both) event.stopImmediatePropagation();
      dispatchEvent(Object.assign(new Event(type), { toolName: event.toolName }));
    }, true);
  }
}

for (const both of [false, true]) {
  test(`with tool events on ${both ? "window and the context" : "window, as in Chrome 155"}, each call is seen once`, async (t) => {
    const { site, run } = await open(t, { html: FORMS, before: `(${fireOnWindow})(${both})` });
    await until(() => site.named("register").length === 3);
    await run(async () => {
      for (const input of [{ who: "a" }, { who: "a", seats: 9 }, { nobody: 1 }]) await invoke("book", input);
      const caller = new AbortController();
      addEventListener("toolactivated", () => setTimeout(() => caller.abort()));
      const cancelled = new Promise((done) => addEventListener("toolcancel", done));
      await Promise.all([invoke("book", { who: "hang", seats: 1 }, { signal: caller.signal }), cancelled]);
    });
    assert.deepEqual(outcomes(site), ["book: ok", "book: invalid_input", "book: invalid_input", "book: cancelled"]);
  });
}
