// How results are judged by their shape, and what is said of them.
/* global add, invoke */

import assert from "node:assert/strict";
import { test } from "node:test";
import { ENVELOPES, PLAIN, UNTOLD } from "./fixtures/result-shapes.mjs";
import { open } from "./support/browser.mjs";

const rows = (table) => Object.entries(table).flatMap(([outcome, results]) => results.map((result) => [result, outcome]));
const asText = (result) => ({ content: [{ type: "text", text: typeof result === "string" ? result : JSON.stringify(result) }] });

/** Has a tool return each row's result, and expects `read` to give the row's second member for its call. */
async function assertRows(t, table, read, options) {
  const { site, run } = await open(t, options);
  await run(async (results) => {
    let next = 0;
    await add("tool", () => results[next++]);
    while (next < results.length) await invoke("tool");
  }, table.map(([result]) => result));
  assert.equal(site.calls().length, table.length);
  const wrong = site.calls().map((call, index) => ({ result: table[index][0], wanted: table[index][1], got: read(call) }));
  assert.deepEqual(wrong.filter(({ wanted, got }) => wanted !== got), []);
  return site;
}

const outcome = (call) => call.outcome;

test("every result in the table gets its outcome", async (t) => {
  const table = [...rows(PLAIN), ...rows(ENVELOPES)];
  const distinct = new Set(table.map(([result]) => JSON.stringify(result))).size;
  t.diagnostic(`${distinct} shapes`);
  assert.ok(distinct >= 200);
  const site = await assertRows(t, table, outcome);
  assert.deepEqual(site.calls().filter((call) => call.outcome === "ok" && call["exception.message"]), []);
});

test("an envelope changes no outcome", async (t) => {
  const wrapped = rows(PLAIN).flatMap(([result, wanted]) => [
    [asText(result), wanted],
    [{ ...asText(result), structuredContent: result?.constructor === Object ? result : undefined, isError: false }, wanted],
  ]);
  await assertRows(t, wrapped, outcome);
});

test("a failure that looks like an answer is left to classify", async (t) => {
  await assertRows(t, UNTOLD.map((result) => [result, "ok"]), outcome);
  await assertRows(t, UNTOLD.map((result) => [result, "returned_error"]), outcome, { init: () => ({ classify: () => true }) });
});

test("the message keeps the cause, and no other member", async (t) => {
  const messages = [
    [{ ok: false, error: "unavailable", detail: "Shop answered 503", user: "MARKER" }, "unavailable: Shop answered 503"],
    [{ ok: false, reason: "auth_down" }, "auth_down"],
    [{ ok: false, why: "signed_out", title: "MARKER" }, "signed_out"],
    [{ error: "sold_out", message: "None left" }, "sold_out: None left"],
    [{ error: "Timeout", message: "Timeout after 5 s" }, "Timeout after 5 s"],
    [{ error: true, message: "Upload failed" }, "Upload failed"],
    [{ error: { code: "card_declined", message: "Declined", card: "MARKER" } }, "card_declined: Declined"],
    [{ error: { code: -32603, message: "Internal error", data: "MARKER" } }, "Internal error (code -32603)"],
    [{ error: "Save failed", details: { message: "Disk full", file: "MARKER" } }, "Save failed: Disk full"],
    [{ error: "Save failed", cause: "offline" }, "Save failed: offline"],
    [{ error: "invalid_grant", error_description: "Expired" }, "invalid_grant: Expired"],
    [{ ok: false, status: 502 }, "status 502"],
    [{ ok: false, status: 502, error: "Upstream said 502" }, "Upstream said 502"],
    [{ status: "failure", code: 17 }, "code 17"],
    [{ errors: ["a blank", { message: "b taken", value: "MARKER" }, "c", "MARKER"] }, "a blank; b taken; c"],
    [{ ok: false, cart: ["MARKER"] }, undefined],
    ["⚠️ Error: cart locked", "⚠️ Error: cart locked"],
  ];
  const site = await assertRows(t, [
    ...messages,
    ...messages.map(([result, message]) => [asText(result), message]),
    [{ isError: true, ...asText({ code: "CARD_DECLINED", card: "MARKER" }) }, "CARD_DECLINED"],
    [{ isError: true, ...asText("The bank said no"), structuredContent: { code: "E5", iban: "MARKER" } }, "E5: The bank said no"],
  ], (call) => call["exception.message"]);
  assert.doesNotMatch(site.requests.map(({ body }) => body).join(), /MARKER/);
});

test("a result that holds nothing is marked, and stays ok", async (t) => {
  const empty = [[], {}, "[]", " { } ", { items: [] }, { results: [], total: 0, query: "x" }];
  const full = [[0], [[]], { id: 7 }, { items: [1] }, { items: [], tags: [] }, { items: [], similar: [1] }, { page: { items: [] } }, "none", "", 0];
  const plain = [...empty.map((result) => [result, "ok true"]), ...full.map((result) => [result, "ok undefined"]), [{ ok: false, items: [] }, "returned_error undefined"]];
  await assertRows(t, [
    ...plain,
    ...plain.map(([result, wanted]) => [asText(result), wanted]),
    [{ content: [] }, "ok true"],
    [{ structuredContent: { hits: [] }, ...asText("No hits") }, "ok true"],
    [{ structuredContent: { id: 7 }, content: [] }, "ok undefined"],
    [{ content: [{ type: "image", data: "" }] }, "ok undefined"],
    [new Date(0), "ok undefined"],
  ], (call) => `${call.outcome} ${call["toolwatch.result.empty"]}`);
});
