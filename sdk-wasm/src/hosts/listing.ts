// Compares the tools that came through the patch with those that the hosts list.
//
// - A listed tool that never came through it is a form, or was registered too early to be monitored.
// - A library's tool that the browser does not list is out of the reach of the browser's agent.

import { setTimer, type CancelTimer } from "../timers.js";
import { attempt, isObject, type Bag } from "../util.js";
import { findForm } from "./forms.js";
import { describe, isAwaited, live, registered, unlisted, withdraw, type Registration } from "./registry.js";

const DELAY_MS = 50;

let contexts: Bag[] = [];
let cancelTimer: CancelTimer | undefined;
let changes = 0;

export const listFrom = (found: Bag[]): void => {
  contexts = found;
};

/** Makes a listing that is under way start again. */
export const noteChange = (): void => {
  changes++;
};

/** The browser's own context, also where a library has put another over it. */
export const browserContext = (): Bag | undefined => {
  const context = attempt(() => Reflect.get(Document.prototype, "modelContext", document));
  return isObject(context) && !context.__isWebMCPPolyfill ? context : undefined;
};

/** This frame's tools. Chrome 160 calls a tool's frame `source`, and earlier versions `window`. */
const toolsOf = async (context: Bag): Promise<Registration[] | undefined> => {
  try {
    const tools = await (context as { getTools(): Promise<Bag[]> }).getTools();
    return tools.filter((tool) => (tool.source ?? tool.window ?? window) === window).map(describe);
  } catch {
    return undefined; // Not every host can list its tools.
  }
};

const holds = (tools: Registration[], name: string): boolean => tools.some((tool) => tool.name === name);

const list = async (): Promise<void> => {
  cancelTimer?.();
  cancelTimer = undefined;
  const seen = changes;
  const known = new Map(live);
  const browser = browserContext();
  const asked = [...new Set([...contexts, browser])].filter(isObject);
  const lists = await Promise.all(asked.map(toolsOf));
  if (seen !== changes) return listSoon(); // The lists may be out of date already.
  if (!lists.some(isObject)) return;

  const listed = lists.flatMap((tools) => tools ?? []);
  for (const tool of live.values()) {
    if (tool.listed && !holds(listed, tool.name)) withdraw(tool);
  }
  for (const tool of listed) {
    if (known.has(tool.name) || live.has(tool.name) || isAwaited(tool.name)) continue;
    if (findForm(tool.name)) tool.declarative = true;
    tool.listed = true;
    registered(tool, tool.declarative ? "ok" : "unmonitored");
    known.set(tool.name, tool);
  }
  const browsers = browser && lists[asked.indexOf(browser)];
  for (const tool of known.values()) {
    if (browsers && (tool.viaLibrary || tool.listed) && !holds(browsers, tool.name)) unlisted(tool);
  }
};

const listSafely = (): Promise<void> => list().catch(() => {});

export const listSoon = (): void => {
  cancelTimer ??= setTimer(listSafely, DELAY_MS);
};

/** Lists now if a listing is waiting for its timer. */
export const finishListing = (): Promise<void> | undefined => (cancelTimer ? listSafely() : undefined);
