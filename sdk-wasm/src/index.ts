// The entry of `@toolwatch/sdk`.

import * as api from "./api.js";
import type { Call, Options, Watch } from "./types.js";

export type { Attributes, Call, Classification, FlushResult, Options, Outcome, SpanRecord, ToolOptions, Watch } from "./types.js";

/**
 * Monitors every tool that is registered from now on. It never throws, and does nothing outside a
 * page. A later call adds its `tools` and privacy settings, and cannot change the destination.
 */
export function init(options: Options): Watch {
  return api.init(options, async () => (await import("./generated/fallback.js")).instantiate);
}

/**
 * The running call. Before `execute`'s first `await` it needs no argument; later, pass the input
 * object or the signal. With no match, the handle does nothing.
 */
export const callOf: (inputOrSignal?: unknown) => Call = api.callOf;
/** As `Watch.wrap`. Before `init` it returns the tool as it is. */
export const wrap: Watch["wrap"] = api.watch.wrap;
/** As `Watch.flush`. */
export const flush: Watch["flush"] = api.watch.flush;
/** As `Watch.setConsent`. It may be called before `init`. */
export const setConsent: Watch["setConsent"] = api.watch.setConsent;
/** As `Watch.setUser`. It may be called before `init`. */
export const setUser: Watch["setUser"] = api.watch.setUser;
