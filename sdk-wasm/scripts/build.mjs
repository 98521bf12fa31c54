// Builds dist/. With --assets it also refreshes the files that the collector embeds.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { buildCore } from "./build-core.mjs";
import { assetsDir, packageDir, SCRIPTS, version } from "./sources.mjs";

const dist = join(packageDir, "dist");
const common = { absWorkingDir: packageDir, bundle: true, target: "es2021", outdir: "dist", logLevel: "warning" };

function buildModules() {
  return build({ ...common, entryPoints: ["src/index.ts", "src/react.ts", "src/assistant-ui.ts"], format: "esm", splitting: true, sourcemap: true });
}

function buildScripts() {
  return build({
    ...common,
    entryPoints: { sdk: "src/script.ts", "sdk-fallback": "src/script-fallback.ts" },
    format: "iife",
    minify: true,
    banner: { js: `// Toolwatch ${version}, Apache-2.0. Generated from sdk-wasm/src.` },
    sourcemap: "external",
  });
}

/** `npm run typecheck` checks the types. This only writes those of the public modules. */
function buildTypes() {
  const types = join(dist, "types");
  const tsc = ["node_modules/typescript/bin/tsc", "--emitDeclarationOnly", "--noCheck", "--outDir", types];
  execFileSync(process.execPath, tsc, { cwd: packageDir, stdio: "inherit" });
  for (const name of ["index", "react", "assistant-ui", "types"]) copyFileSync(join(types, `${name}.d.ts`), join(dist, `${name}.d.ts`));
  rmSync(types, { recursive: true });
}

buildCore();
writeFileSync(join(packageDir, "src/generated/version.ts"), `// Generated from package.json. Do not edit.\nexport const VERSION = "${version}";\n`);
rmSync(dist, { recursive: true, force: true });
await Promise.all([buildModules(), buildScripts()]);
buildTypes();

if (process.argv.includes("--assets")) {
  mkdirSync(assetsDir, { recursive: true });
  for (const name of SCRIPTS) copyFileSync(join(dist, name), join(assetsDir, name));
}
