// Makes the spans of a call: its own, and the one for a late result.

import { config, hasConsent } from "../config.js";
import { UNCHECKED, type Core } from "../core/bridge.js";
import { Fact } from "../core/facts.js";
import { withCore } from "../core/loader.js";
import { countDrop, entryOf, type Entry } from "../delivery/queue.js";
import { submit } from "../delivery/record.js";
import { sessionId } from "../delivery/storage.js";
import { randomIds, type Ids } from "../ids.js";
import type { Attributes, Outcome } from "../types.js";
import type { ActiveCall } from "./call.js";

/** The collector caps a weight at 1,000. */
const LEAST_SAMPLE_RATE = 0.001;

const decide = (call: ActiveCall, core: Core, facts: number, elapsed: number, deadline: number): Outcome => {
  call._validation ??= call._inputCopy === undefined ? UNCHECKED : core.validate(call.tool.schema, call._inputCopy);
  return core.decide(facts | (call._validation[0] === "failed" ? Fact.ValidationFailed : 0), elapsed, deadline);
};

const span = (call: ActiveCall, name: string, attributes: Attributes, elapsed: number, ids: Ids): Entry => {
  if (hasConsent()) attributes["session.id"] = sessionId();
  return entryOf(name, attributes, ids, call._startTime, elapsed, call._rewound);
};

/** Decides the outcome, and writes it on `attributes`. */
export const spanOf = (call: ActiveCall, core: Core, facts: number, elapsed: number, attributes: Attributes): Entry => {
  const outcome = decide(call, core, facts, elapsed, call._deadline);
  const validation = call._validation!;
  attributes["toolwatch.outcome"] = outcome;
  attributes["toolwatch.validation"] = validation[0];
  if (validation[0] === "failed") {
    attributes["toolwatch.validation.pointer"] = validation[1];
    attributes["toolwatch.validation.keyword"] = validation[2];
  }
  if (outcome !== "ok") {
    const thrownType = outcome === "thrown" && attributes["error.type"];
    attributes["error.type"] = thrownType || (outcome === "returned_error" ? "tool_error" : outcome);
    if (call._why) attributes["exception.message"] = call._why;
  }
  return span(call, (call.tool._spanName ??= `execute_tool ${call.tool.name}`), attributes, elapsed, call._ids);
};

/** Calls that failed validation are always sent, since an alert counts them. */
const isSampled = (call: ActiveCall, attributes: Attributes): boolean => {
  const wanted = +(call.options.sampleRate ?? config.sampleRate ?? 1);
  if (!(wanted < 1) || attributes["error.type"] || attributes["toolwatch.validation"] === "failed") return true;
  const rate = wanted > 0 ? Math.max(wanted, LEAST_SAMPLE_RATE) : 0;
  attributes["toolwatch.sample_weight"] = 1 / rate;
  return Math.random() < rate;
};

export const reportCall = (call: ActiveCall, facts: number, elapsed: number): void => {
  const accepted = withCore((core) => {
    const attributes = call._attributes;
    const entry = spanOf(call, core, facts, elapsed, attributes);
    call._missed = attributes["toolwatch.outcome"] === "deadline_missed";
    if (isSampled(call, attributes)) submit(entry);
  });
  if (!accepted) countDrop("core_unavailable");
};

/** Reports how a call settled, if it missed its deadline. */
export const reportLate = (call: ActiveCall, facts: number, elapsed: number): void => {
  withCore((core) => {
    if (!call._missed) return;
    const attributes = {
      "gen_ai.tool.name": call.tool.name,
      "url.path": call._attributes["url.path"],
      "toolwatch.late.outcome": decide(call, core, facts, 0, 0),
      "toolwatch.read_only": !!call.tool.readOnly,
      "toolwatch.frozen": call._attributes["toolwatch.frozen"],
    };
    const ids = [...call._ids.slice(0, 4), ...randomIds().slice(4), ...call._ids.slice(4)];
    submit(span(call, "toolwatch.late_result", attributes, elapsed, ids));
  });
};
