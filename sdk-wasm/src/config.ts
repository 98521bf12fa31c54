// The one configuration of this page's SDK, and what it says in the console.

import { noteSampleRate } from "./sampling.js";
import type { Options, ToolOptions } from "./types.js";

export const DEFAULT_DEADLINE_MS = 10_000;

export const config = {} as Options;
export const toolOptions = new Map<string, ToolOptions>();
/** The `beforeSend` of each `init`, in order. */
export const beforeSendHooks = new Set<NonNullable<Options["beforeSend"]>>();

/** Adds per-tool settings. They are read at each call, so they reach tools that are already registered. */
export const addToolOptions = (tools: Options["tools"]): void => {
  for (const [name, options] of Object.entries(tools ?? {})) {
    toolOptions.set(name, { ...toolOptions.get(name), ...options });
    noteSampleRate(options.sampleRate);
  }
};

export const hasConsent = (): boolean => config.consent !== false;

export const debug = (...parts: unknown[]): void => {
  if (config.debug) console.info("[toolwatch]", ...parts);
};

const warned = new Set<string>();

/** Tells the developer of something to mend, once a page. */
export const warn = (message: string): void => {
  if (warned.has(message)) return;
  warned.add(message);
  console.warn(`[toolwatch] ${message}`);
};
