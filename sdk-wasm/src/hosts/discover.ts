// Finds the page's model contexts, now and when a polyfill adds one, and reports what it finds.

import { report } from "../delivery/record.js";
import { leastSampleRate } from "../sampling.js";
import { setTimer } from "../timers.js";
import { attempt, intercept, isObject, listen, outsideZone, type Bag } from "../util.js";
import { watchForms } from "./forms.js";
import { listFrom, listSoon, noteChange } from "./listing.js";
import { patch } from "./patch.js";
import { watchRefusals } from "./refusals.js";
import { announceAgain, live } from "./registry.js";

const KEY = "modelContext";
/** Polyfills are expected within this time of `init`, and are then caught in the act. */
const STARTUP_MS = 15_000;
const POLL_MS = 1000;

/** Whether each context found could be patched. */
const patched = new WeakMap<object, boolean>();
let host = "";
let wrapping = "";
let reported = "";

export const isPatched = (): boolean => wrapping === "patched";
const hasHost = (): boolean => host !== "" && host !== "none";

/** A lower rate may be set late, and then no call may be left to carry the visit's new weight. */
const pageState = (): string => host + wrapping + leastSampleRate();

/** Reports the page, unless it is as last reported. */
export const reportPage = (): void => {
  if (reported === pageState()) return;
  reported = pageState();
  report("toolwatch.page", { "toolwatch.host": host, "toolwatch.wrapping": wrapping, "user_agent.original": navigator.userAgent });
};

const contextOf = (owner: object): Bag | undefined => {
  const context = attempt(() => (owner as Bag)[KEY]);
  return isObject(context) ? context : undefined;
};

/** Patches the contexts that are new. */
export const scan = (): void => {
  const onDocument = contextOf(document);
  // This polyfill logs a warning when its alias on `navigator` is read.
  const onNavigator = onDocument?.__isWebMCPPolyfill ? onDocument : contextOf(navigator);
  const contexts = [...new Set([onDocument, onNavigator])].filter(isObject);
  listFrom(contexts);
  for (const context of contexts) {
    if (!patched.has(context)) adopt(context);
    attempt(watchRefusals, context); // A library adds its testing interface after its context.
  }

  if (onDocument) host = onNavigator ? "both" : "document";
  else host = onNavigator ? "navigator" : "none";
  if (!contexts.length) wrapping = "none";
  else wrapping = contexts.every((context) => patched.get(context)) ? "patched" : "unpatchable";
  // A record needs the session's storage, which the script that called `init` should not wait for.
  if (reported !== pageState()) setTimer(reportPage);
};

const adopt = (context: Bag): void => {
  patched.set(context, !!attempt(patch, context));
  attempt(watchForms, context);
  listen(context, "toolchange", () => {
    noteChange();
    scan(); // A library may have put its own context over this one.
    if ([...live.values()].some((tool) => tool.listed) || !isPatched() || document.querySelector("form[toolname]")) listSoon();
  });
  listSoon();
};

/** Reports the page and its tools again, for when consent comes after them. */
export const announceAll = (): void => {
  reported = "";
  reportPage();
  live.forEach(announceAgain);
};

const look = (): void => attempt(scan);

/**
 * A polyfill and the first registration often run in one script, so no timer can come between
 * them. A setter on `document` would show up in the app's feature test. That leaves watching
 * how polyfills install themselves.
 */
const watchDefinitions = (): void => {
  const define = Object.defineProperty;
  intercept(Object, "defineProperty", (method, self, args) => {
    const result = Reflect.apply(method, self, args);
    if (args[1] === KEY) look();
    return result;
  });
  const watching = Object.defineProperty;
  setTimer(() => {
    if (Object.defineProperty === watching) Object.defineProperty = define;
  }, STARTUP_MS);
};

/** A context that is simply assigned is found before the next script runs. */
const watchScripts = (): void => {
  const parser = outsideZone(() => new MutationObserver(look));
  if (!hasHost() && document.readyState === "loading") parser.observe(document, { childList: true, subtree: true });
  listen(document, "DOMContentLoaded", () => {
    parser.disconnect();
    scan();
  });
  listen(document, "load", (event) => event.target instanceof HTMLScriptElement && scan());
};

const poll = (): void => {
  look();
  if (!hasHost()) setTimer(poll, POLL_MS);
};

export const discover = (): void => {
  look();
  watchDefinitions();
  watchScripts();
  outsideZone(() => queueMicrotask(look));
  setTimer(poll, POLL_MS);
};
