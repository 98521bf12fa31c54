// The public functions. They do nothing before `init`, or outside a page.

import type { LoadFallback } from "./core/loader.js";
import { shared } from "./shared.js";
import { start } from "./start.js";
import type { Call, Options, Watch } from "./types.js";
import { attempt } from "./util.js";

const nothing = () => {};
const NO_CALL: Call = { traceparent: "", invalid: nothing, stale: nothing, expected: nothing };

/** An answer given before `init` holds for it. */
let earlyConsent: boolean | undefined;

export const watch: Watch = {
  wrap: (tool, options) => shared()?.wrap(tool, options) ?? tool,
  flush: async () => shared()?.flush() ?? { sent: 0, pending: 0 },
  setConsent(granted) {
    earlyConsent = !!granted;
    shared()?.setConsent(granted);
  },
};

export const callOf = (key?: unknown): Call => shared()?.callOf(key) ?? NO_CALL;

export const init = (options: Options, loadFallback: LoadFallback): Watch => {
  attempt(() => {
    if (typeof document === "undefined" || typeof window === "undefined") return;
    if (shared()) return shared()!.join(options);
    const missing = (["app", "endpoint"] as const).find((name) => !options?.[name]);
    if (missing) return console.warn(`[toolwatch] init needs "${missing}", so nothing is monitored`);
    start({ ...options, consent: earlyConsent ?? options.consent }, loadFallback);
    if (earlyConsent !== undefined) watch.setConsent(earlyConsent);
  });
  return watch;
};
