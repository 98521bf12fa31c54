// Builds the console, the sample app and check's page script into the collector crate, which embeds them,
// and the console's types from the OpenAPI document.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import openapiTS, { astToString } from "openapi-typescript";

const root = fileURLToPath(new URL(".", import.meta.url));

const BUILDS = [
  {
    from: "console/src",
    to: "console",
    entries: { "main.ts": "console", "styles/index.css": "console", "index.html": "index", "icon.svg": "icon" },
    minify: true,
  },
  // Not minified, so that its stack traces are readable without a source map.
  { from: "sample-app/src", to: "demo", entries: { "main.ts": "app", "style.css": "style", "index.html": "index" } },
  { from: "check-page", to: "check", entries: { "page.ts": "page.generated" } },
];

/** Every built file, as `{ path, text }`. Nothing is written. */
export function buildAssets() {
  return BUILDS.flatMap(({ from, to, entries, minify = false }) => {
    const notice = `Generated from collector/web/${from} by \`npm run build\`. Do not edit.`;
    const { outputFiles } = buildSync({
      absWorkingDir: join(root, from),
      entryPoints: Object.entries(entries).map(([source, out]) => ({ in: source, out })),
      outdir: join(root, "../assets", to),
      loader: { ".html": "copy", ".svg": "copy" },
      banner: { js: `/* ${notice} */`, css: `/* ${notice} */` },
      bundle: true,
      minify,
      target: "es2022",
      write: false,
    });
    return outputFiles.map(({ path, text }) => ({ path, text: /\.(html|svg)$/.test(path) ? `${text}<!-- ${notice} -->\n` : text }));
  });
}

/** The API's types, as `{ path, text }`. */
export async function buildApiTypes() {
  const types = await openapiTS(new URL("../../docs/openapi.json", import.meta.url), { rootTypes: true, rootTypesNoSchemaPrefix: true });
  const notice = "// Generated from docs/openapi.json by `npm run build`. Do not edit.";
  return { path: join(root, "console/src/generated/openapi.d.ts"), text: `${notice}\n${astToString(types)}` };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const { path, text } of [await buildApiTypes(), ...buildAssets()]) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}
