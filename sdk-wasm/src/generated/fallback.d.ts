// Generated from 01c781ec9305 by scripts/build-core.mjs. Do not edit.
export const instantiate: import("../core/bridge.js").Instantiate;
