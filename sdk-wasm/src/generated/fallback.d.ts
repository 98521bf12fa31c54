// Generated from 27ed2b191a4b by scripts/build-core.mjs. Do not edit.
export const instantiate: import("../core/bridge.js").Instantiate;
