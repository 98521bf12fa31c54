import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { buildApiTypes, buildAssets } from "../../collector/web/build.mjs";

test("the files that the collector embeds are what their sources build to, and no others", () => {
  const built = buildAssets();
  const paths = built.map(({ path }) => path).sort();
  const committed = [...new Set(paths.map(dirname))].flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
  assert.deepEqual(committed.sort(), paths);
  for (const { path, text } of built) assert.ok(readFileSync(path, "utf8") === text, `${path} is out of date: run \`npm --prefix collector/web run build\``);
});

test("the console's types are what the OpenAPI document builds to", async () => {
  const { path, text } = await buildApiTypes();
  assert.ok(readFileSync(path, "utf8") === text, `${path} is out of date: run scripts/update-api`);
});
