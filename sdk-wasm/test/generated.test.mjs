// The built files that are committed.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assetsDir, coreHash, packageDir, recordedHash, SCRIPTS, version } from "../scripts/sources.mjs";

const STALE = "is out of date: run `npm run build` in sdk-wasm and commit the result";

test("the generated core and the collector's copies are current", () => {
  for (const name of ["wasm.ts", "fallback.js"]) assert.equal(recordedHash(join(packageDir, "src/generated", name)), coreHash(), `${name} ${STALE}`);
  // `pretest` has built dist/ afresh.
  for (const name of SCRIPTS) assert.ok(readFileSync(join(assetsDir, name)).equals(readFileSync(join(packageDir, "dist", name))), `${name} ${STALE}`);
});

test("the SDK has the version that the collector serves it under", () => {
  assert.equal(/^version = "(.+)"/m.exec(readFileSync(join(packageDir, "../Cargo.toml"), "utf8"))[1], version);
});

test("the script is plain ASCII that can be inlined in a page", () => {
  assert.doesNotMatch(readFileSync(join(assetsDir, "sdk.js"), "utf8"), /[^\n -~]|<\/script|<!--/i);
});
