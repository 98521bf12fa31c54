// Builds dist/. With --assets it also refreshes the files that the collector embeds.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { minify } from "terser";
import { arrange } from "./arrange.mjs";
import { buildCore } from "./build-core.mjs";
import { assetsDir, bundleHash, packageDir, version } from "./sources.mjs";

const dist = join(packageDir, "dist");
const withAssets = process.argv.includes("--assets");
const common = { absWorkingDir: packageDir, bundle: true, target: "es2021", outdir: "dist", logLevel: "warning" };

async function buildModules() {
  const entryPoints = ["src/index.ts", "src/assistant-ui.ts"];
  await build({ ...common, entryPoints, format: "esm", splitting: true, sourcemap: true });

  const types = join(dist, "types");
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--emitDeclarationOnly", "--outDir", types], { cwd: packageDir, stdio: "inherit" });
  for (const name of ["index", "assistant-ui", "types"]) copyFileSync(join(types, `${name}.d.ts`), join(dist, `${name}.d.ts`));
  rmSync(types, { recursive: true });
}

/** The script's letters, commonest first. */
const LETTERS = "etdorinsflahcgpuImywHvbjkOqMxLS$TN_AzEPRWCJDKUGQBFVYXZ";

/** Once the single letters are used up, pairs of common ones take fewer bits in gzip than terser's own pairs. */
function nthName(index) {
  const pair = index - LETTERS.length;
  return LETTERS[index] ?? LETTERS[pair % 16] + nthName(pair >> 4);
}

async function buildScript(entry, name, finish = (minified) => minified) {
  const { outputFiles } = await build({
    ...common,
    entryPoints: { [basename(name, ".js")]: entry },
    format: "iife",
    minify: true,
    // Members that never leave the SDK: those that start with one underscore, and these.
    mangleProps: /^(_[a-z].*|tool|path|schema|readOnly|declarative|withdrawn|listed|options|descriptor|state|validate|decide)$/,
    reserveProps: /^_def$/,
    sourcemap: "external",
    write: false,
  });
  const text = (suffix) => outputFiles.find((file) => file.path.endsWith(suffix)).text;
  const format = { ascii_only: true, preamble: `// Toolwatch ${version}, Apache-2.0, generated from ${bundleHash()}` };
  const minified = await minify(text(".js"), {
    ecma: 2020,
    // `reduce_funcs` would move a function into its one caller, which then makes it anew on every call.
    compress: { passes: 3, reduce_funcs: false, inline: 1, lhs_constants: false, unsafe_arrows: true },
    mangle: { nth_identifier: { get: nthName } },
    format: { ...format },
    sourceMap: { content: text(".map"), includeSources: true },
  });
  const { code, map } = await finish(minified, format);
  writeFileSync(join(dist, name), `${code}\n`);
  writeFileSync(join(dist, `${name}.map`), map);
}

await buildCore();
writeFileSync(join(packageDir, "src/generated/version.ts"), `// Generated from package.json. Do not edit.\nexport const VERSION = "${version}";\n`);
rmSync(dist, { recursive: true, force: true });
await buildModules();
await buildScript("src/script.ts", "sdk.js", (minified, format) => arrange(minified, format, withAssets));
await buildScript("src/script-fallback.ts", "sdk-fallback.js");

if (withAssets) {
  mkdirSync(assetsDir, { recursive: true });
  for (const name of readdirSync(dist).filter((file) => /^sdk.*\.js$/.test(file))) copyFileSync(join(dist, name), join(assetsDir, name));
}
