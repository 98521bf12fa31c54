// The entry of `sdk-fallback.js`: the core as JavaScript, for pages whose CSP refuses wasm.

import { CORE_HASH } from "./generated/version.js";
import { instantiate } from "./generated/fallback.js";
import { shared } from "./shared.js";

// It runs as a classic script or as a module, and a module has no element.
Object.assign(document.currentScript ?? shared()!, { core: instantiate, coreHash: CORE_HASH });
