// The one door into the queue: consent, `beforeSend` and the debug log.

import { config, debug, hasConsent } from "../config.js";
import { recordOf, type Span } from "../ids.js";
import type { Attributes } from "../types.js";
import { attempt, clip, isString, pagePath } from "../util.js";
import { countDrop, enqueue, entryOf, instant, type Entry } from "./queue.js";
import { schedule } from "./sender.js";

/** The record as it may leave the page, if it may. A `beforeSend` that throws or is async lets nothing out. */
export const admit = (record: Span, rewound?: number): Entry | undefined => {
  if (!hasConsent()) return undefined;
  if (config.beforeSend) {
    const original = record;
    const changed = attempt(() => {
      const draft = { ...recordOf(original), attributes: defined(original.attributes) };
      const answer = config.beforeSend!(draft);
      // An async hook has not finished its scrubbing yet.
      if (answer === null || answer === false || answer instanceof Promise) return undefined;
      const { name, attributes } = answer?.attributes ? answer : draft;
      return { ...original, name: isString(name) ? clip(name, 256) : original.name, attributes: defined(attributes) };
    });
    if (!changed) {
      debug("beforeSend dropped", record.name);
      countDrop("before_send");
      schedule();
      return undefined;
    }
    record = changed;
  }
  return entryOf(record, rewound);
};

const defined = (attributes: Attributes): Attributes =>
  Object.fromEntries(Object.entries(attributes).filter(([, value]) => /^(str|num|boo)/.test(typeof value)));

export const submit = (record: Span, rewound?: number): void => {
  const entry = admit(record, rewound);
  if (!entry) return;
  if (config.debug) debug(entry.name, entry.attributes["toolwatch.outcome"] ?? "", defined(entry.attributes));
  enqueue(entry);
  schedule();
};

export const report = (name: string, attributes: Attributes): void => {
  if (hasConsent()) submit(instant(name, { ...attributes, "url.path": pagePath() }));
};
