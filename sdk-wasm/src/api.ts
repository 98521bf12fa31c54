// The public functions. They do nothing before `init`, or outside a page.

import { warn } from "./config.js";
import type { LoadFallback } from "./core/loader.js";
import { readOptions, readPrivacySwitch, readUser, readWrapOptions } from "./options.js";
import { shared } from "./shared.js";
import { start } from "./start.js";
import type { Call, Options, Watch } from "./types.js";
import { attempt, outsideZone } from "./util.js";

const nothing = () => {};
const NO_CALL: Call = { traceparent: "", invalid: nothing, stale: nothing, expected: nothing };

/** What `setConsent` and `setUser` were told before `init`. It outweighs the options. */
let early: Pick<Options, "consent" | "user"> = {};

export const watch: Watch = {
  wrap: (tool, options) => shared()?.wrap(tool, attempt(readWrapOptions, options)) ?? tool,
  flush: async () => shared()?.flush() ?? { sent: 0, pending: 0 },
  setConsent(granted) {
    const consent = readPrivacySwitch(granted, "the argument of setConsent");
    if (shared()) shared()!.setConsent(consent);
    else early.consent = consent;
  },
  setUser(id) {
    const user = readUser(id);
    if (shared()) shared()!.setUser?.(user);
    else early.user = user;
  },
};

export const callOf = (key?: unknown): Call => shared()?.callOf(key) ?? NO_CALL;

const startOrJoin = (given: unknown, loadFallback: LoadFallback): void => {
  const options = { ...readOptions(given), ...early } as Options;
  const missing = (["app", "endpoint"] as const).find((name) => !options[name]);
  if (shared()) shared()!.join(options);
  else if (missing) return warn(`init needs "${missing}", so nothing is monitored`);
  else start(options, loadFallback);

  if (early.consent !== undefined) watch.setConsent(early.consent);
  if (early.user !== undefined) watch.setUser(early.user);
  early = {};
};

export const init = (options: unknown, loadFallback: LoadFallback): Watch => {
  const inPage = typeof document !== "undefined" && typeof window !== "undefined";
  if (inPage) attempt(outsideZone, () => startOrJoin(options, loadFallback));
  return watch;
};
