// The core and its bridge in Node, from the same generated files that the bundles hold.

import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const contents = `
  import { connect } from "./core/bridge.js";
  import { instantiateWasm } from "./core/wasm.js";
  import { instantiate } from "./generated/fallback.js";
  export default { wasm: connect(instantiateWasm), fallback: connect(instantiate) };`;
const resolveDir = fileURLToPath(new URL("../../src", import.meta.url));
const { outputFiles } = await build({ stdin: { contents, resolveDir }, bundle: true, format: "esm", write: false });

export const { default: cores } = await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);
