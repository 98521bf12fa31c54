import { WASM, WASM_BYTES } from "../generated/wasm.js";
import type { Exports, Instantiate } from "./bridge.js";

let compiled: WebAssembly.Module | undefined;

/** Undoes `pack` in `scripts/build-core.mjs`, which explains the format. */
const unpack = (): Uint8Array<ArrayBuffer> => {
  const bytes = new Uint8Array(WASM_BYTES);
  for (let from = 0, to = 0; from < WASM.length; to++) {
    const code = WASM.charCodeAt(from++);
    bytes[to] = (code < 35 ? (code - 31) * 92 + (WASM.charCodeAt(from++) % 92) : code % 92) - 8;
  }
  return bytes;
};

/** Throws where a CSP refuses wasm. */
export const instantiateWasm: Instantiate = (imports) =>
  new WebAssembly.Instance((compiled ??= new WebAssembly.Module(unpack())), imports).exports as unknown as Exports;
