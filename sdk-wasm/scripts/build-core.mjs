// Compiles the Rust core into src/generated/: the wasm as a string, and its translation to JavaScript.
// The results are committed, so only a change to the core needs a wasm toolchain.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { transformSync } from "esbuild";
import { coreHash, packageDir, recordedHash } from "./sources.mjs";

const TARGET = "wasm32-unknown-unknown";
const OPTIMISE = "--traps-never-happen --flatten --rereloop -Oz --gufa -Oz --converge --low-memory-unused --zero-filled-memory --strip-producers --strip-target-features";
/** Additions to wasm that every browser has had since 2021. wasm2js needs them rewritten first. */
const FEATURES = ["--enable-bulk-memory", "--enable-nontrapping-float-to-int", "--enable-sign-ext"];
const LOWER = ["--llvm-nontrapping-fptoint-lowering", "--signext-lowering"];
const root = join(packageDir, "..");
const generated = (name) => join(packageDir, "src/generated", name);
const run = (command, args, env) =>
  execFileSync(command, args, { cwd: root, env: { ...process.env, ...env }, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
const binaryen = (tool, ...args) => run(process.execPath, [join(packageDir, "node_modules/binaryen/bin", tool), ...FEATURES, ...args]);

function compile() {
  const bin = run("bash", ["scripts/wasm-toolchain.sh"]).trim();
  const targetDir = join(root, "target/sdk");
  const cargo = ["rustc", "--quiet", "-p", "toolwatch-core", "--profile", "wasm", "--target", TARGET, "--crate-type", "cdylib"];
  run(join(bin, "cargo"), [...cargo, "--target-dir", targetDir], {
    PATH: bin + delimiter + process.env.PATH,
    // The stack holds only the validator's bounded recursion.
    RUSTFLAGS: "-C target-cpu=mvp -C target-feature=+bulk-memory,+nontrapping-fptoint,+sign-ext -C link-arg=-zstack-size=131072",
  });
  return join(targetDir, TARGET, "wasm/toolwatch_core.wasm");
}

export function buildCore() {
  const hash = coreHash();
  if (["wasm.ts", "fallback.js"].every((name) => recordedHash(generated(name)) === hash)) return;
  const header = `// Generated from ${hash} by scripts/build-core.mjs. Do not edit.\n`;
  const scratch = mkdtempSync(join(tmpdir(), "toolwatch-core-"));
  try {
    const wasm = join(scratch, "core.wasm");
    const used = join(scratch, "used.json");
    const exports = ["memory", "validate", "decide", "encode"];
    writeFileSync(used, JSON.stringify([{ name: "shell", root: true, reaches: exports }, ...exports.map((name) => ({ name, export: name }))]));
    binaryen("wasm-metadce", compile(), "--graph-file", used, "-o", wasm);
    binaryen("wasm-opt", wasm, "-o", wasm, ...OPTIMISE.split(" "));
    const words = [...readFileSync(join(packageDir, "core/src/word.rs"), "utf8").matchAll(/^ {4}[A-Z_]+ = "(.+)",$/gm)].map((match) => match[1]);
    writeFileSync(
      generated("wasm.ts"),
      `${header}export const WORDS: string = ${JSON.stringify(words.join(" "))};\n` +
        `export const WASM_BASE64: string = "${readFileSync(wasm, "base64")}";\n`,
    );

    binaryen("wasm-opt", wasm, "-o", wasm, ...LOWER);
    // With this flag wasm2js writes a function of the imports in place of an ES module.
    const translated = binaryen("wasm2js", wasm, "-Oz", "--emscripten");
    const { code } = transformSync(`${translated}\nexport { instantiate };`, { format: "esm", minify: true });
    writeFileSync(generated("fallback.js"), header + code);
    writeFileSync(generated("fallback.d.ts"), `${header}export const instantiate: import("../core/bridge.js").Instantiate;\n`);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
