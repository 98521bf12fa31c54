// Generated from bd450d8f6d59 by scripts/build-core.mjs. Do not edit.
export const instantiate: import("../core/bridge.js").Instantiate;
