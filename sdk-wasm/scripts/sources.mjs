// What the generated files are made from. Each starts with the hash of its sources.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const packageDir = fileURLToPath(new URL("..", import.meta.url));
export const assetsDir = join(packageDir, "../collector/assets/sdk");
export const { version } = JSON.parse(readFileSync(join(packageDir, "package.json"), "utf8"));

function hashOf(folder, extension, extras) {
  const files = readdirSync(join(packageDir, folder), { recursive: true })
    .filter((file) => extension.test(file))
    .map((file) => `${folder}/${file.replaceAll("\\", "/")}`);
  const hash = createHash("sha256");
  for (const file of [...files, ...extras].sort()) {
    hash.update(`${file}\0${readFileSync(join(packageDir, file), "utf8").replaceAll("\r\n", "\n")}\0`);
  }
  return hash.digest("hex").slice(0, 12);
}

export const coreHash = () => hashOf("core/src", /\.rs$/, ["scripts/build-core.mjs"]);
export const bundleHash = () => hashOf("src", /\.[jt]s$/, ["scripts/build.mjs", "scripts/arrange.mjs"]);

/** The hash in a generated file's first line, if the file is there. */
export function recordedHash(path) {
  try {
    return /^.*generated from ([0-9a-f]{12})/i.exec(readFileSync(path, "utf8"))?.[1];
  } catch {
    return undefined;
  }
}
