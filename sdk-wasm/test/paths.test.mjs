// Apps that route by the hash.
/* global add, invoke */

import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "./support/browser.mjs";

async function callAt(hashes) {
  await add("a", () => 1);
  for (const hash of hashes) {
    location.hash = hash;
    await invoke("a");
  }
}

test("a hash route is the path, cut and masked in the page", async (t) => {
  const paths = {
    "#/orders/7": "/orders/7",
    "#!/orders/7": "/orders/7",
    "#/": "/",
    "#/search?q=MARKER": "/search",
    "#/cart&coupon=MARKER": "/cart",
    "#/access_token=MARKER": "/access_token",
    "#/doc#MARKER": "/doc",
    "#/reset/9f86d081884c7d659a2feaa0c55ad015": "/reset/:id",
    "#/u/123e4567-e89b-42d3-a456-426614174000/edit": "/u/:id/edit",
    "#/join/V1StGXR8_Z5jdHi6B-myT": "/join/:id",
    "#/join/xKqPzRtWvBnMcLdFgHjS": "/join/:id",
    "#/join/01ARZ3NDEKTSV4RRFFQ69G5FAV": "/join/:id",
    "#/join/cjld2cjxh0000qzrmn831i7rn": "/join/:id",
    "#/login/eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln": "/login/:id",
    "#/people/MARKER@example.com/orders": "/people/:id/orders",
    "#/blog/ten-best-mp3-players-of-2026": "/blog/ten-best-mp3-players-of-2026",
    "#/settings/notificationPreferences": "/settings/notificationPreferences",
    "#/wiki/History_of_the_United_States": "/wiki/History_of_the_United_States",
    "#/topics/internationalization": "/topics/internationalization",
    "#/orders/12345678901234567890123": "/orders/12345678901234567890123",
    "#MARKER": "/app/",
    "#access_token=MARKER/x": "/app/",
    "#!MARKER": "/app/",
  };
  const { site, run } = await open(t, { path: "/app/#/start?from=MARKER" });
  await run(callAt, Object.keys(paths));
  assert.deepEqual(site.calls().map((call) => call["url.path"]), Object.values(paths));
  assert.deepEqual([site.calls()[0]["toolwatch.registered_path"], site.named("register")[0]["url.path"]], ["/start", "/start"]);
  assert.doesNotMatch(site.requests.map(({ body }) => body).join(), /MARKER/);
});

test("a route pattern matches a hash route before it is masked, with or without the #", async (t) => {
  const { site, run } = await open(t, { init: () => ({ tools: { a: { routes: ["/orders/:id", "#/cart", "/keys/9f86d081884c7d659a2feaa0"] } } }) });
  await run(callAt, ["#/orders/7?tab=2", "#/cart", "#/keys/9f86d081884c7d659a2feaa0", "#/help"]);
  assert.deepEqual(site.calls().map((call) => call["url.template"] ?? call.outcome), ["/orders/:id", "#/cart", "/keys/9f86d081884c7d659a2feaa0", "stale"]);
});
