// Says when sampling may have left calls out of a visit or a trace.
import type { Span } from "./api";
import type { Child } from "./dom";
import { badge, note } from "./widgets";

/** A visit that is kept whole says so in its weight. An older SDK says only that a call which it kept was sampled. */
function mayLackCalls({ attributes }: Span): boolean {
  const weight = attributes["toolwatch.visit_weight"];
  return weight === undefined ? "toolwatch.sample_weight" in attributes || "toolwatch.sample_rate" in attributes : Number(weight) === 0;
}

export function visitSampling(spans: Span[]): Child {
  return spans.some(mayLackCalls) && note(badge("warn", "sampled"), " Calls that ended ok may have been sampled out of this visit. The agent may have succeeded where it seems to give up.");
}

export function traceSampling(spans: Span[]): Child {
  const ids = new Set(spans.map((span) => span.span_id));
  const isHeadless = spans.every((span) => span.record !== "call") && spans.some((span) => span.parent_span_id && !ids.has(span.parent_span_id));
  if (isHeadless) return note(badge("warn", "incomplete"), " The call that began this trace is not stored. If it ended ok, it may have been sampled out.");
  return spans.some(mayLackCalls) && note(badge("warn", "sampled"), " This app samples its calls. A later try that ended ok may have been sampled out.");
}
