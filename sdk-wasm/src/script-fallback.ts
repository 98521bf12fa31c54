// The entry of `sdk-fallback.js`: the core as JavaScript, for pages whose CSP refuses wasm.

import { instantiate } from "./generated/fallback.js";

Object.assign(document.currentScript!, { core: instantiate });
