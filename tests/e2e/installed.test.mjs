// The binary carries all that the demo serves. scripts/test-install runs this against installed copies.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startDemo } from "./support/collector.mjs";
import { eventually } from "./support/process.mjs";

test("the demo serves the console, the sample app and the SDK, stores calls, and stops cleanly", async (t) => {
  const demo = await startDemo();
  t.after(demo.stop);
  for (const page of [`${demo.admin}/`, `${demo.app}/`]) {
    const html = await (await fetch(page)).text();
    const files = [...html.matchAll(/(?:src|href)="([^"]+\.(?:js|css))(?:\?[^"]*)?"/g)].map(([, file]) => new URL(file, page));
    assert.ok(files.length > 0, `${page} loads no script`);
    for (const file of files) assert.equal((await fetch(file)).status, 200, file.href);
  }
  assert.equal((await fetch(`${demo.ingest}/sdk-fallback.js`)).status, 200);
  await eventually("a simulated call", async () => (await demo.api("/api/v1/calls?app=simulated-guide")).calls.length);
  assert.equal(await demo.stop(), 0);
});
