// Builds the sample app into the collector crate, which embeds it. Run it with `npm run build`.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const sources = fileURLToPath(new URL("src", import.meta.url));
export const assets = fileURLToPath(new URL("../collector/assets/demo", import.meta.url));

/** The line at the top of every built file, which holds a hash of the sources. */
export function stamp() {
  const hash = createHash("sha256");
  for (const name of readdirSync(sources).sort()) hash.update(name).update(readFileSync(join(sources, name)));
  return `Generated from sample-app/src (${hash.digest("hex").slice(0, 16)}) by \`npm run build\`. Do not edit.`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const banner = `/* ${stamp()} */`;
  mkdirSync(assets, { recursive: true });
  // Not minified, so that the console's stack traces are readable without a source map.
  buildSync({
    absWorkingDir: sources,
    entryPoints: { app: "main.ts", style: "style.css" },
    outdir: assets,
    bundle: true,
    target: "es2022",
    banner: { js: banner, css: banner },
  });
  writeFileSync(join(assets, "index.html"), `<!-- ${stamp()} -->\n${readFileSync(join(sources, "index.html"), "utf8")}`);
}
