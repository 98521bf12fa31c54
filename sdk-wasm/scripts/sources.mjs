// Where the built files go, and what the compiled core is made from.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const packageDir = fileURLToPath(new URL("..", import.meta.url));
export const assetsDir = join(packageDir, "../collector/assets/sdk");
export const { version } = JSON.parse(readFileSync(join(packageDir, "package.json"), "utf8"));
/** The files of dist/ that the collector serves. */
export const SCRIPTS = ["sdk.js", "sdk-fallback.js"];

/** The compiled core starts with this hash of its sources, since its bytes vary with the Rust that built it. */
export function coreHash() {
  const sources = readdirSync(join(packageDir, "core/src"), { recursive: true })
    .filter((file) => file.endsWith(".rs"))
    .map((file) => `core/src/${file.replaceAll("\\", "/")}`);
  const hash = createHash("sha256");
  for (const file of [...sources, "scripts/build-core.mjs"].sort()) {
    hash.update(`${file}\0${readFileSync(join(packageDir, file), "utf8").replaceAll("\r\n", "\n")}\0`);
  }
  return hash.digest("hex").slice(0, 12);
}

/** The hash in a generated file's first line, if the file is there. */
export function recordedHash(path) {
  try {
    return /^.*Generated from ([0-9a-f]{12})/.exec(readFileSync(path, "utf8"))?.[1];
  } catch {
    return undefined;
  }
}
