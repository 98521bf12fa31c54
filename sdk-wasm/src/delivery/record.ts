// The one door into the queue: consent, `beforeSend` and the debug log.

import { beforeSendHooks, config, debug, hasConsent, warn } from "../config.js";
import { recordOf, type SpanEvent } from "../ids.js";
import { pagePath } from "../path.js";
import type { Attributes, Options } from "../types.js";
import { attempt, clip, isString, isThenable } from "../util.js";
import { countDrop, enqueue, instant, type Entry } from "./queue.js";
import { schedule } from "./sender.js";

/** The record as it may leave the page, if it may. A `beforeSend` that throws or is async lets nothing out. */
export const admit = (entry: Entry): Entry | undefined => {
  if (!hasConsent()) return undefined;
  const admitted = scrubbedByAll(entry);
  if (!admitted) {
    debug("beforeSend dropped", entry.name);
    countDrop("before_send");
    schedule();
  }
  if (admitted?.events) admitted.events = admitted.events.flatMap((event) => scrubbedEvent(entry, event));
  return admitted;
};

/** The hook sees an event as a record of its own, so whatever it takes out of a call's error it takes out here too. */
const scrubbedEvent = (entry: Entry, [time, name, attributes]: SpanEvent): SpanEvent[] => {
  const kept = scrubbedByAll({ ...entry, name, attributes });
  return kept ? [[time, kept.name, kept.attributes]] : [];
};

const scrubbedByAll = (entry: Entry): Entry | undefined => {
  let kept: Entry | undefined = entry;
  for (const hook of beforeSendHooks) kept &&= scrubbed(kept, hook);
  return kept;
};

const scrubbed = (entry: Entry, hook: NonNullable<Options["beforeSend"]>): Entry | undefined => {
  try {
    const draft = { ...recordOf(entry), attributes: defined(entry.attributes) };
    const answer = hook(draft);
    if (answer === null || answer === false) return undefined;
    if (isThenable(answer)) throw new Error("it is async, so its scrubbing would come too late");
    const { name, attributes } = answer?.attributes ? answer : draft;
    return { ...entry, name: isString(name) ? clip(name, 256) : entry.name, attributes: defined(attributes) };
  } catch (error) {
    warn(`records are dropped, because beforeSend failed: ${(error as Error | undefined)?.message}`);
    return undefined;
  }
};

const defined = (attributes: Attributes): Attributes =>
  Object.fromEntries(Object.entries(attributes).filter(([, value]) => ["string", "number", "boolean"].includes(typeof value)));

/** `complete` adds what depends on the attributes as `beforeSend` left them. */
export const submit = (record: Entry, complete?: (attributes: Attributes) => void): void => {
  const entry = admit(record);
  if (!entry) return;
  if (complete) attempt(complete, entry.attributes);
  if (config.debug) debug(entry.name, entry.attributes["toolwatch.outcome"] ?? "", defined(entry.attributes));
  enqueue(entry);
  schedule();
};

export const report = (name: string, attributes: Attributes): void => {
  if (hasConsent()) submit(instant(name, { ...attributes, "url.path": pagePath(), "user.id": config.user ?? undefined }));
};
