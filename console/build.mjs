// Builds the console into the collector's assets. With --check, only compares them.
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const outdir = join(here, "../collector/assets/console");
const notice = "/* Generated from console/ by `npm run build`. Do not edit. */";

const { outputFiles } = await build({
  absWorkingDir: here,
  entryPoints: [
    { in: "src/main.ts", out: "console" },
    { in: "src/styles/index.css", out: "console" },
    { in: "src/index.html", out: "index" },
    { in: "src/icon.svg", out: "icon" },
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  banner: { js: notice, css: notice },
  bundle: true,
  minify: true,
  target: "es2023",
  outdir,
  write: false,
});

await mkdir(outdir, { recursive: true });
for (const { path, text } of outputFiles) {
  if (!process.argv.includes("--check")) {
    await writeFile(path, text);
  } else if (text !== (await readFile(path, "utf8").catch(() => ""))) {
    console.error(`${basename(path)} is out of date: run \`npm run build\` in console/`);
    process.exitCode = 1;
  }
}
