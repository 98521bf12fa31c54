// The SDK's timers and listeners, in pages that watch or clear their own.
/* global add, invoke, never, Zone */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { BARE_TAG, open, outcomes } from "./support/browser.mjs";
import { until } from "./support/site.mjs";

const zoneFile = (name) => readFileSync(new URL(`../node_modules/zone.js/bundles/${name}.umd.js`, import.meta.url));
const files = { "/zone.js": zoneFile("zone"), "/zone-fetch.js": zoneFile("zone-patch-fetch") };
const html = `<script src="/zone.js"></script><script src="/zone-fetch.js"></script>${BARE_TAG}`;

/** Forks a zone as Angular does, and notes each timer, request and listener that is started in it, and each callback that enters it. */
function forkAppZone() {
  globalThis.inZone = [];
  globalThis.appZone = Zone.current.fork({
    name: "angular",
    onScheduleTask(parent, _, target, task) {
      if (task.type !== "microTask") globalThis.inZone.push(task.source);
      return parent.scheduleTask(target, task);
    },
    onIntercept(parent, _, target, callback, source) {
      globalThis.inZone.push(source);
      return parent.intercept(target, callback, source);
    },
  });
}

for (const [name, options] of [["a native host", {}], ["no host", { webmcp: false }], ["the fallback core", { headers: { "content-security-policy": "script-src 'self'" } }]]) {
  test(`nothing of ours is in the app's zone, with ${name}`, async (t) => {
    const { site, page } = await open(t, { html, files, ...options });
    await page.evaluate(forkAppZone);
    await page.evaluate(() =>
      globalThis.appZone.run(() => {
        const { signal } = new AbortController();
        Toolwatch.init({ app: "shop", deadlineMs: 50, consent: false });
        Toolwatch.setConsent(true);
        document.modelContext?.registerTool({ name: "registered", description: "A tool.", execute: never }, { signal });
        const hangs = Toolwatch.wrap({ name: "hangs", execute: never }, { signal });
        hangs.execute({}, { signal });
        hangs.execute({}, { signal });
        void Toolwatch.flush();
      }),
    );
    await until(() => site.calls().length === 2);
    const toolsZone = await page.evaluate(() =>
      globalThis.appZone.run(() => {
        Object.defineProperty(document, "hidden", { value: true });
        return Toolwatch.wrap({ name: "sync", execute: () => Zone.current.name }).execute({});
      }),
    );
    await until(() => site.calls().length === 3);
    assert.deepEqual(outcomes(site), ["hangs: deadline_missed", "hangs: deadline_missed", "sync: ok"]);
    assert.deepEqual([await page.evaluate(() => globalThis.inZone), toolsZone], [[], "angular"]);

    await page.evaluate(() => globalThis.appZone.run(() => void setTimeout(() => {})));
    assert.deepEqual(await page.evaluate(() => globalThis.inZone), ["setTimeout"]);
  });
}

test("a page that clears every timer still has its hung call reported and sent", async (t) => {
  const { site, page } = await open(t, { init: () => ({ deadlineMs: 300 }) });
  await page.evaluate(async () => {
    await new Promise((began) => add("hangs", () => (began(), never())).then(() => invoke("hangs")));
    const clearOthers = setInterval(() => {
      for (let id = setTimeout(() => {}); id > 0; id--) if (id !== clearOthers) clearTimeout(id);
    }, 20);
  });
  await until(() => site.calls().length);
  assert.deepEqual(outcomes(site), ["hangs: deadline_missed"]);
});
