// Builds the script that `toolwatch check` injects into the collector crate, which embeds it.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

export const asset = new URL("../collector/assets/check/page.generated.js", import.meta.url);

export function build() {
  const { outputFiles } = buildSync({
    absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
    entryPoints: ["page.ts"],
    bundle: true,
    write: false,
    target: "es2022",
    banner: { js: "/* Generated from check-page/page.ts by `npm run build`. Do not edit. */" },
  });
  return outputFiles[0].text;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(asset, build());
