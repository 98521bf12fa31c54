// Finds the page's model contexts, now and when a polyfill adds one, and reports what it finds.

import { report } from "../delivery/record.js";
import { attempt, intercept, isObject, listen, type Bag } from "../util.js";
import { findForm, watchForms } from "./forms.js";
import { patch } from "./patch.js";
import { announce, describe, isAwaited, live, registered, withdraw } from "./registry.js";

const KEY = "modelContext";
/** Polyfills are expected within this time of `init`, and are then caught in the act. */
const STARTUP_MS = 15_000;
const POLL_MS = 1000;
const LISTING_DELAY_MS = 50;

/** Whether each context found could be patched. */
const patched = new WeakMap<object, boolean>();
let contexts: Bag[] = [];
let host = "";
let wrapping = "";
let reported = "";
let listingTimer: ReturnType<typeof setTimeout> | undefined;
let changes = 0;

export const isPatched = (): boolean => wrapping === "patched";

/** Reports the page, unless it is as last reported. */
export const reportPage = (): void => {
  if (reported === host + wrapping) return;
  reported = host + wrapping;
  report("toolwatch.page", { "toolwatch.host": host, "toolwatch.wrapping": wrapping, "user_agent.original": navigator.userAgent });
};

/** Patches the contexts that are new. */
export const scan = (): void => {
  const contextOf = (owner: object) => {
    const context = attempt(() => (owner as Bag)[KEY]);
    return isObject(context) ? context : undefined;
  };
  const onDocument = contextOf(document);
  // This polyfill logs a warning when its alias on `navigator` is read.
  const onNavigator = onDocument?.__isWebMCPPolyfill ? onDocument : contextOf(navigator);
  contexts = [...new Set([onDocument, onNavigator])].filter(isObject);
  for (const context of contexts) if (!patched.has(context)) adopt(context);

  host = onDocument ? (onNavigator ? "both" : "document") : onNavigator ? "navigator" : "none";
  wrapping = !contexts.length ? "none" : contexts.every((context) => patched.get(context)) ? "patched" : "unpatchable";
  // A record needs the session's storage, which the script that called `init` should not wait for.
  if (reported !== host + wrapping) setTimeout(reportPage);
};

const adopt = (context: Bag): void => {
  patched.set(context, !!attempt(() => patch(context)));
  attempt(() => watchForms(context));
  listen(context, "toolchange", () => {
    changes++;
    scan(); // A library may have put its own context over this one.
    if ([...live.values()].some((tool) => tool.listed) || !isPatched() || document.querySelector("form[toolname]")) listSoon();
  });
  listSoon();
};

const listSoon = (): void => {
  listingTimer ??= setTimeout(listTools, LISTING_DELAY_MS);
};

/** Brings `live` up to date with the tools that never came through the patch. */
const listTools = async (): Promise<void> => {
  clearTimeout(listingTimer);
  listingTimer = undefined;
  try {
    const seen = changes;
    const known = new Set(live.keys());
    const tools = await (contexts[0] as { getTools(): Promise<Bag[]> }).getTools();
    if (seen !== changes) return listSoon(); // The list may be out of date already.
    const here = tools.filter((tool) => !tool.window || tool.window === window).map(describe);
    for (const tool of live.values()) {
      if (tool.listed && !here.some(({ name }) => name === tool.name)) withdraw(tool);
    }
    for (const tool of here) {
      if (known.has(tool.name) || live.has(tool.name) || isAwaited(tool.name)) continue;
      if (findForm(tool.name)) tool.declarative = true;
      tool.listed = true;
      registered(tool, tool.declarative ? "ok" : "unmonitored");
    }
  } catch {
    // Not every host can list its tools.
  }
};

/** Lists now if a listing is waiting for its timer. */
export const finishListing = (): Promise<void> | undefined => (listingTimer ? listTools() : undefined);

/** Reports the page and its tools again, for when consent comes after them. */
export const announceAll = (): void => {
  reported = "";
  reportPage();
  live.forEach((tool) => announce(tool));
};

export const discover = (): void => {
  const look = () => attempt(scan);
  look();

  // A polyfill and the first registration often run in one script, so no timer can come between
  // them. A setter on `document` would show up in the app's feature test. That leaves watching
  // how polyfills install themselves.
  const define = Object.defineProperty;
  intercept(Object, "defineProperty", (method, self, args) => {
    const result = Reflect.apply(method, self, args);
    if (args[1] === KEY) look();
    return result;
  });
  const watching = Object.defineProperty;

  // A context that is simply assigned is found before the next script runs.
  const parsed = new MutationObserver(look);
  if (!contexts.length && document.readyState === "loading") parsed.observe(document, { childList: true, subtree: true });
  listen(document, "DOMContentLoaded", () => (parsed.disconnect(), scan()));
  listen(document, "load", (event) => event.target instanceof HTMLScriptElement && scan());
  queueMicrotask(look);

  const poll = setInterval(() => (look(), contexts.length && clearInterval(poll)), POLL_MS);
  setTimeout(() => attempt(() => Object.defineProperty === watching && (Object.defineProperty = define)), STARTUP_MS);
};
