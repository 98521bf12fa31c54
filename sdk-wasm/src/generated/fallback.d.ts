// Generated from bf955d27d424 by scripts/build-core.mjs. Do not edit.
export const instantiate: import("../core/bridge.js").Instantiate;
