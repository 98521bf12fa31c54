// Options as templates and untyped code really give them, and who the visitor is.
/* global add, invoke, sleep */

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, BARE_TAG, open, outcomes, TAG, warningsOf } from "./support/browser.mjs";

const tagWith = (attributes) => TAG.replace("data-app", `${attributes} data-app`);

/** Loads `html` afresh, makes a call that throws, and says which of the three switches were on. */
async function switchesOn({ site, page, run }, html) {
  await page.goto(`${site.url}/blank`);
  await page.evaluate(() => [localStorage, sessionStorage].forEach((area) => area.clear()));
  site.html = html;
  site.spans.length = 0;
  await page.goto(site.url);
  await run(() => add("a", () => Promise.reject(new Error("text"))).then(() => invoke("a")));
  const [call] = site.calls();
  return { consent: !!call, errorMessages: !!call?.["exception.message"], storage: await page.evaluate(() => sessionStorage.length > 0) };
}

const ALL = { consent: true, errorMessages: true, storage: true };
const NONE = { consent: false, errorMessages: false, storage: false };
const ONLY_CONSENT = { ...NONE, consent: true };

test("a privacy switch on the tag is on only when it plainly says so", async (t) => {
  const opened = await open(t, { html: "" });
  for (const value of ["False", "0", "", "null", "{{ consent }}"]) {
    assert.deepEqual(await switchesOn(opened, tagWith(`data-consent="${value}"`)), NONE, value);
    assert.deepEqual(await switchesOn(opened, tagWith(`data-error-messages="${value}" data-storage="${value}"`)), ONLY_CONSENT, value);
  }
  assert.deepEqual(await switchesOn(opened, tagWith('data-consent="True" data-error-messages="1" data-storage=" yes "')), ALL);
});

test("so is one in init, where undefined means that it is not set", async (t) => {
  const opened = await open(t, { html: "" });
  const withInit = (options, tag = BARE_TAG) => switchesOn(opened, `${tag}<script>Toolwatch.init({ app: "shop", ${options} })</script>`);
  for (const value of ['"false"', "0", "null", "() => false", "Promise.resolve(false)"]) {
    assert.deepEqual(await withInit(`consent: ${value}`), NONE, value);
    assert.deepEqual(await withInit(`errorMessages: ${value}, storage: ${value}`), ONLY_CONSENT, value);
  }
  assert.deepEqual(await withInit('consent: "true", errorMessages: 1, storage: undefined'), ALL);
  assert.deepEqual(await withInit("consent: undefined", '<script src="/sdk.js" data-consent="false"></script>'), NONE);
});

test("so is the argument of setConsent", async (t) => {
  const { site, page, run } = await open(t, { html: tagWith('data-consent="false"') });
  const warnings = warningsOf(page);
  await run(() => ["false", "denied", { analytics: false }].forEach(Toolwatch.setConsent));
  assert.deepEqual(site.requests, []);
  assert.deepEqual(warnings, ["[toolwatch] the argument of setConsent is neither true nor false, so it counts as false"]);
  await run(() => Toolwatch.setConsent("granted"));
  assert.equal(site.named("page").length, 1);
});

test("a later init's wishes for privacy hold, whatever the first one said", async (t) => {
  const init = () => ({ errorMessages: true, beforeSend: ({ attributes }) => void (attributes.first = true) });
  const { site, run } = await open(t, { init });
  await run(async () => {
    const beforeSend = ({ attributes }) => void (attributes["url.path"] += "!");
    Toolwatch.init({ errorMessages: "False", beforeSend });
    Toolwatch.init({ errorMessages: true, beforeSend });
    await add("a", () => Promise.reject(new Error("text"))).then(() => invoke("a"));
  });
  assertHas(site.calls()[0], { first: true, "url.path": "/!", "exception.message": undefined });
});

test("an option that is unknown or cannot be used is named in the console, and the rest still holds", async (t) => {
  const { site, page, run } = await open(t, { html: BARE_TAG });
  const warnings = warningsOf(page);
  await run(async () => {
    const tools = { "*": { deadlineMs: 1 }, classify() {}, a: { deadline: 5, routes: "/elsewhere", capture: { argument: true } } };
    Toolwatch.init({ app: "shop", worker: false, errorMessage: false, deadlineMs: "10s", sampleRate: -1, tools });
    Toolwatch.init({ app: "shop", release: "2" });
    Toolwatch.wrap({ name: "b", execute: () => 1 }, { timeout: 1, signal: new AbortController().signal }).execute({});
    await add("a", () => 1).then(() => invoke("a"));
  });
  assert.deepEqual(warnings.map((line) => line.replace("[toolwatch] ", "").split(/ is ignored|,/)[0]).sort(), [
    'unknown option "worker"',
    'unknown option "errorMessage"',
    "deadlineMs must be a number of milliseconds",
    "sampleRate must be a number from 0 to 1",
    'unknown option "tools.*"',
    'unknown option "tools.classify"',
    'unknown option "tools.a.deadline"',
    'unknown option "tools.a.capture.argument"',
    "a later init cannot change release",
    'unknown option "timeout"',
  ].sort());
  assert.deepEqual(outcomes(site), ["b: ok", "a: stale"]);
  assert.equal(site.calls()[0]["toolwatch.deadline_ms"], undefined);
});

test("a tag's attribute may be spelt as its option, and an unknown one is named", async (t) => {
  const opened = await open(t, { html: "" });
  const warnings = warningsOf(opened.page);
  for (const attribute of ["data-errorMessages", "data-error_messages"]) {
    assert.deepEqual(await switchesOn(opened, tagWith(`${attribute}="false" data-nscript="afterInteractive"`)), { ...ALL, errorMessages: false });
  }
  await switchesOn(opened, tagWith('data-error-message="false" data-worker="false"'));
  assert.deepEqual(warnings, ["data-error-message", "data-worker"].map((name) => `[toolwatch] unknown option "${name}" is ignored`));
});

test("the user is on the spans that begin after it is set, and null clears it", async (t) => {
  const { site, run } = await open(t, { html: tagWith('data-user="u_1"') });
  await run(async () => {
    await add("a", () => 1);
    await add("switch_user", () => sleep(1).then(() => Toolwatch.setUser(42)));
    for (const name of ["a", "switch_user", "a"]) await invoke(name);
    Toolwatch.setUser(null);
    Toolwatch.init(); // The tag's user does not come back.
    await invoke("a");
    Toolwatch.setUser({ id: 7, email: "a@example.com" });
    await invoke("a");
  });
  assert.deepEqual(site.calls().map((call) => call["user.id"]), ["u_1", "u_1", "42", undefined, undefined]);
  assert.equal(site.named("register")[0]["user.id"], "u_1");
});

test("setUser before init outweighs the option, and beforeSend sees the user", async (t) => {
  const { site, run } = await open(t, { html: BARE_TAG });
  await run(async () => {
    Toolwatch.setUser("early");
    Toolwatch.init({ app: "shop", user: "option", beforeSend: ({ attributes }) => void (attributes["user.id"] += "!") });
    await add("a", () => 1).then(() => invoke("a"));
  });
  assert.equal(site.calls()[0]["user.id"], "early!");
});

test("the resource has the browser's language, and brands that tell Brave from Chrome", async (t) => {
  for (const brave of [false, true]) {
    const { site, run } = await open(t, { context: { locale: "de-CH" }, before: brave && (() => (navigator.brave = {})) });
    await run(() => {});
    const { resource } = site.spans[0];
    assert.equal(resource["browser.language"], "de-CH");
    assert.match(resource["browser.brands"], /Chromium/);
    assert.equal(resource["browser.brands"].includes("Brave"), brave);
  }
});
