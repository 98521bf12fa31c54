// The one door into the queue: consent, `beforeSend` and the debug log.

import { config, debug, hasConsent } from "../config.js";
import { recordOf } from "../ids.js";
import type { Attributes } from "../types.js";
import { attempt, clip, isString, pagePath } from "../util.js";
import { countDrop, enqueue, instant, type Entry } from "./queue.js";
import { schedule } from "./sender.js";

/** The record as it may leave the page, if it may. A `beforeSend` that throws or is async lets nothing out. */
export const admit = (entry: Entry): Entry | undefined => {
  if (!hasConsent()) return undefined;
  const admitted = config.beforeSend ? attempt(scrubbed, entry) : entry;
  if (!admitted) {
    debug("beforeSend dropped", entry.name);
    countDrop("before_send");
    schedule();
  }
  return admitted;
};

const scrubbed = (entry: Entry): Entry | undefined => {
  const draft = { ...recordOf(entry), attributes: defined(entry.attributes) };
  const answer = config.beforeSend!(draft);
  // An async hook has not finished its scrubbing yet.
  if (answer === null || answer === false || answer instanceof Promise) return undefined;
  const { name, attributes } = answer?.attributes ? answer : draft;
  return { ...entry, name: isString(name) ? clip(name, 256) : entry.name, attributes: defined(attributes) };
};

const defined = (attributes: Attributes): Attributes =>
  Object.fromEntries(Object.entries(attributes).filter(([, value]) => /^(str|num|boo)/.test(typeof value)));

export const submit = (record: Entry): void => {
  const entry = admit(record);
  if (!entry) return;
  if (config.debug) debug(entry.name, entry.attributes["toolwatch.outcome"] ?? "", defined(entry.attributes));
  enqueue(entry);
  schedule();
};

export const report = (name: string, attributes: Attributes): void => {
  if (hasConsent()) submit(instant(name, { ...attributes, "url.path": pagePath() }));
};
