// The built files that are committed.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assetsDir, bundleHash, coreHash, packageDir, recordedHash, version } from "../scripts/sources.mjs";

const STALE = "is out of date: run `npm run build` in sdk-wasm and commit the result";

test("the generated core and the collector's copies are current", () => {
  for (const name of ["wasm.ts", "fallback.js"]) assert.equal(recordedHash(join(packageDir, "src/generated", name)), coreHash(), `${name} ${STALE}`);
  for (const name of ["sdk.js", "sdk-fallback.js"]) assert.equal(recordedHash(join(assetsDir, name)), bundleHash(), `${name} ${STALE}`);
});

test("the SDK has the version that the collector serves it under", () => {
  assert.equal(/^version = "(.+)"/m.exec(readFileSync(join(packageDir, "../Cargo.toml"), "utf8"))[1], version);
});

test("the script is at most 16,000 bytes with gzip -9, and plain ASCII that can be inlined in a page", (t) => {
  const script = readFileSync(join(assetsDir, "sdk.js"));
  const { length } = execFileSync("gzip", ["-9"], { input: script });
  t.diagnostic(`${length} bytes`);
  assert.ok(length <= 16_000, `${length} bytes`);
  assert.doesNotMatch(script.toString(), /[^\n -~]|<\/script|<!--/i);
});
