// Generated from 62b8bd8631c9 by scripts/build-core.mjs. Do not edit.
export const instantiate: import("../core/bridge.js").Instantiate;
