import { WASM_BASE64 } from "../generated/wasm.js";
import type { Exports, Instantiate } from "./bridge.js";

let compiled: WebAssembly.Module | undefined;

/** Throws where a CSP refuses wasm. */
export const instantiateWasm: Instantiate = (imports) => {
  compiled ??= new WebAssembly.Module(Uint8Array.from(atob(WASM_BASE64), (character) => character.charCodeAt(0)));
  return new WebAssembly.Instance(compiled, imports).exports as unknown as Exports;
};
