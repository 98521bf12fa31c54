// Makes the spans of a call: its own, and the one for a late result.

import { config, hasConsent } from "../config.js";
import { UNCHECKED, type Core } from "../core/bridge.js";
import { Fact } from "../core/facts.js";
import { withCore } from "../core/loader.js";
import { countDrop, entryOf, type Entry } from "../delivery/queue.js";
import { admit, submit } from "../delivery/record.js";
import { sessionId } from "../delivery/storage.js";
import { randomIds, type Ids } from "../ids.js";
import { sample, visitAttributes } from "../sampling.js";
import type { Attributes, Outcome } from "../types.js";
import { markArguments } from "./arguments.js";
import { checksFormats, type ActiveCall } from "./call.js";

const decide = (call: ActiveCall, core: Core, facts: number, elapsed: number, deadline: number): Outcome => {
  call.validation ??= call.inputCopy === undefined ? UNCHECKED : core.validate(call.tool.schema, call.inputCopy, checksFormats(call));
  return core.decide(facts | (call.validation[0] === "failed" ? Fact.ValidationFailed : 0), elapsed, deadline);
};

const span = (call: ActiveCall, name: string, attributes: Attributes, elapsed: number, ids: Ids): Entry => {
  if (hasConsent()) Object.assign(attributes, visitAttributes(sessionId()));
  return entryOf(name, attributes, ids, call.startTime, elapsed, call.rewound);
};

/** Decides the outcome, and writes it on `attributes`. */
const spanOf = (call: ActiveCall, core: Core, facts: number, elapsed: number, attributes: Attributes): Entry => {
  const outcome = decide(call, core, facts, elapsed, call.deadline);
  const validation = call.validation!;
  attributes["toolwatch.outcome"] = outcome;
  attributes["toolwatch.validation"] = validation[0];
  if (validation[0] === "failed") {
    attributes["toolwatch.validation.pointer"] = validation[1];
    attributes["toolwatch.validation.keyword"] = validation[2];
  }
  if (outcome !== "ok") {
    const thrownType = outcome === "thrown" && attributes["error.type"];
    attributes["error.type"] = thrownType || (outcome === "returned_error" ? "tool_error" : outcome);
    attributes["toolwatch.result.empty"] = undefined;
    if (call.why) attributes["exception.message"] = call.why;
  }
  const entry = span(call, `execute_tool ${call.tool.name}`, attributes, elapsed, call.ids);
  if (outcome !== "ok") entry.events = call.pageErrors;
  return entry;
};

const isSent = (call: ActiveCall, { attributes }: Entry): boolean => hasConsent() && sample(attributes, call.options.sampleRate ?? config.sampleRate);

/** The span that a call would have if it ended now. It leaves the call's own attributes alone. */
export const provisionalSpan = (call: ActiveCall, core: Core, facts: number, elapsed: number): Entry | undefined => {
  const entry = spanOf(call, core, facts, elapsed, { ...call.attributes });
  return isSent(call, entry) ? admit(entry) : undefined;
};

export const reportCall = (call: ActiveCall, facts: number, elapsed: number): void => {
  const accepted = withCore((core) => {
    const attributes = call.attributes;
    const entry = spanOf(call, core, facts, elapsed, attributes);
    call.missed = attributes["toolwatch.outcome"] === "deadline_missed";
    if (isSent(call, entry)) submit(entry, (sent) => markArguments(sent, call.inputCopy ?? call.input));
  });
  if (!accepted) countDrop("core_unavailable");
};

/** Reports how a call settled, if it missed its deadline. */
export const reportLate = (call: ActiveCall, facts: number, elapsed: number): void => {
  withCore((core) => {
    if (!call.missed) return;
    const attributes = {
      "gen_ai.tool.name": call.tool.name,
      "url.path": call.attributes["url.path"],
      "user.id": call.attributes["user.id"],
      "toolwatch.late.outcome": decide(call, core, facts, 0, 0),
      "toolwatch.read_only": !!call.tool.readOnly,
      "toolwatch.frozen": call.attributes["toolwatch.frozen"],
    };
    const ids = [...call.ids.slice(0, 4), ...randomIds().slice(4), ...call.ids.slice(4)];
    submit(span(call, "toolwatch.late_result", attributes, elapsed, ids));
  });
};
