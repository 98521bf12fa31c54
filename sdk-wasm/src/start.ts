// Starts the page's one SDK, and ties it to the page's life.

import { attach, callOf } from "./calls/execute.js";
import { watchPageErrors } from "./calls/page-errors.js";
import { end, freeze, running, wake } from "./calls/running.js";
import { addToolOptions, beforeSendHooks, config, debug, hasConsent, warn } from "./config.js";
import { Fact } from "./core/facts.js";
import { forgetWaitingJobs, setFallback, type LoadFallback } from "./core/loader.js";
import { clear } from "./delivery/queue.js";
import { close, flush, hide, reopen } from "./delivery/sender.js";
import { erase } from "./delivery/storage.js";
import { announceAll, discover, isPatched, reportPage, scan } from "./hosts/discover.js";
import { concludeForms } from "./hosts/forms.js";
import { finishListing } from "./hosts/listing.js";
import { wrap } from "./hosts/patch.js";
import { noteSampleRate } from "./sampling.js";
import { SHARED, type Shared } from "./shared.js";
import { atMost } from "./timers.js";
import type { FlushResult, Options } from "./types.js";
import { attempt, listen, outsideZone } from "./util.js";

const LISTING_TIMEOUT_MS = 250;

const followPage = (): void => {
  const resume = () => {
    reopen();
    running.forEach(wake);
  };
  listen(window, "pagehide", (event: PageTransitionEvent) => {
    reportPage();
    concludeForms();
    for (const call of running) {
      if (event.persisted) freeze(call);
      // Most pages never leave the back/forward cache, so an unsaved call is given up now.
      if (!event.persisted || !call.leftInStorage) end(call, Fact.PageClosed);
    }
    close();
  });
  listen(document, "freeze", () => {
    running.forEach(freeze);
    close(true);
  });
  listen(window, "pageshow", (event: PageTransitionEvent) => event.persisted && resume());
  listen(document, "resume", resume);
  listen(window, "online", reopen);
  listen(document, "visibilitychange", () => document.hidden && hide());
};

/** Whether `setConsent` has been called, which outweighs the option of a later `init`. */
let answered = false;

const setConsent = (granted: boolean): void => {
  answered = true;
  if (granted && hasConsent()) return;
  if (!granted) {
    erase(); // Also what an earlier visit stored, when this one began without consent.
    clear();
    forgetWaitingJobs();
  }
  config.consent = granted;
  debug("consent:", config.consent);
  if (granted) {
    announceAll();
    reopen();
  }
};

/** What a later `init` may set where the first did not. */
const FILLED_IN = ["user", "deadlineMs", "classify", "formats", "debug"];
/** What only the first `init` can set. */
const FIXED = ["endpoint", "app", "key", "release", "environment", "sampleRate"] as const;

/** Takes the options of a later `init`. The destination is fixed, but a wish for privacy is never ignored. */
const join = (later: Options, sdk: Shared): void => {
  addToolOptions(later.tools);
  for (const [name, value] of Object.entries(later)) {
    if (FILLED_IN.includes(name) && !(name in config)) Object.assign(config, { [name]: value });
  }
  if (later.beforeSend) beforeSendHooks.add(later.beforeSend);
  if (later.errorMessages === false) config.errorMessages = false;
  if (later.storage === false) config.storage = false;
  if (later.consent === false && !answered && hasConsent()) sdk.setConsent(false);

  const ignored = FIXED.filter((name) => later[name] !== undefined && later[name] !== config[name]);
  if (ignored.length) warn(`a later init cannot change ${ignored.join(", ")}`);
};

const flushAll = async (): Promise<FlushResult> => {
  attempt(scan);
  attempt(reportPage);
  attempt(concludeForms);
  const listing = finishListing();
  if (listing) await atMost(LISTING_TIMEOUT_MS, listing);
  return flush();
};

export const start = (options: Options, loadFallback: LoadFallback): void => {
  Object.assign(config, options);
  addToolOptions(options.tools);
  noteSampleRate(options.sampleRate);
  if (options.beforeSend) beforeSendHooks.add(options.beforeSend);
  setFallback(loadFallback);
  const sdk: Shared = {
    join: (later) => join(later, sdk),
    wrap(tool, toolOptions) {
      noteSampleRate(toolOptions?.sampleRate);
      attempt(scan);
      return (attempt(() => wrap(tool, toolOptions, isPatched())) ?? tool) as typeof tool;
    },
    flush: () => outsideZone(flushAll),
    setConsent: (granted) => attempt(setConsent, granted),
    setUser(id) {
      config.user = id;
    },
    callOf,
    attach,
  };
  Object.defineProperty(globalThis, SHARED, { value: sdk });
  debug("watching", config.app, "and sending to", config.endpoint, hasConsent() ? "" : "once there is consent");
  followPage();
  watchPageErrors();
  reopen();
  discover();
};
