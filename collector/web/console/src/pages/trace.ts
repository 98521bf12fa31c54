// One call in its trace: a waterfall, and the details of the chosen span.
import { get, type Span } from "../api";
import { cause, stackView } from "../call-views";
import { track } from "../charts/inline";
import { type Child, h } from "../dom";
import { duration, millis, plural } from "../format";
import { here, href, param } from "../url";
import { badge, card, columns, definitions, facts, link, muted, note, outcomeBadge, type Page, simulatedBadge, toolLink, when } from "../widgets";

const DEEPEST_INDENT = 12;

/** Parents before their children. Spans whose parent is missing, or in a circle, start at the left. */
function tree(spans: Span[]): Map<Span, number> {
  const children = new Map<string, Span[]>(spans.map((span) => [span.span_id, []]));
  for (const span of spans) children.get(span.parent_span_id)?.push(span);
  const depths = new Map<Span, number>();
  const roots = spans.filter((span) => !children.has(span.parent_span_id));
  const pending = [...roots, ...spans].reverse().map((span) => ({ span, depth: 0 }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (depths.has(next.span)) continue;
    depths.set(next.span, next.depth);
    for (const span of children.get(next.span.span_id)?.toReversed() ?? []) pending.push({ span, depth: next.depth + 1 });
  }
  return depths;
}

function tone(span: Span): string {
  if (span.record === "late_result") return "deadline_missed";
  return span.attributes["toolwatch.outcome"] ?? (span.status === "error" ? "thrown" : "p50");
}

function waterfall(spans: Span[], chosen: Span): HTMLElement {
  const start = Math.min(...spans.map((span) => millis(span.time)));
  const length = Math.max(0.001, ...spans.map((span) => millis(span.time) - start + span.duration_ms));
  const rows = [...tree(spans)].map(([span, depth]) => {
    const offset = millis(span.time) - start;
    const name = h("span", "clip", span.name, " ", muted(span.app));
    name.style.paddingLeft = `${String(16 * Math.min(depth, DEEPEST_INDENT))}px`;
    const bar = track(`starts at ${duration(offset)}`, [{ from: offset / length, to: (offset + span.duration_ms) / length, tone: tone(span) }]);
    return h("a", { href: here({ span: span.span_id }), "aria-current": span === chosen && "true" }, name, bar, h("span", "number", duration(span.duration_ms)));
  });
  const ruler = h("span", "ruler", [0, 0.25, 0.5, 0.75].map((share) => muted(duration(share * length))));
  return h("div", "waterfall", h("div", "", h("span"), ruler, h("span")), rows);
}

function lateNotice(spans: Span[], call: Span): Child {
  const late = spans.find((span) => span.record === "late_result" && span.parent_span_id === call.span_id);
  if (!late) return undefined;
  const outcome = late.attributes["toolwatch.late.outcome"] ?? "";
  const changed = outcome === "ok" && late.attributes["toolwatch.read_only"] !== "true";
  return note(`It settled after ${duration(late.duration_ms)} as `, outcomeBadge(outcome), changed && ". The tool changes state, so it took effect after the deadline.");
}

export async function tracePage(): Promise<Page> {
  const id = param("id");
  const { spans, truncated } = await get("traces/{trace_id}", { trace_id: id });
  const chosen = spans.find((span) => span.span_id === param("span")) ?? spans.find((span) => span.record === "call") ?? spans[0];
  if (!chosen) {
    // A session's id can look like a trace's.
    if ((await get("sessions/{session}", { session: id })).spans.length > 0) location.replace(href("/session", { id }));
    return { title: "Trace not found", body: card(id, note("No stored span has this trace id. It may not have arrived yet, or it has expired.")) };
  }

  const { "exception.stacktrace": stack, ...attributes } = chosen.attributes;
  const { "gen_ai.tool.name": tool, "toolwatch.outcome": outcome, "session.id": session } = attributes;
  const why = cause(attributes) || chosen.status_message;
  const late = lateNotice(spans, chosen);
  const events = chosen.events.map((event) => [note(h("strong", "", event.name), " ", when(event.time)), definitions(event.attributes)]);
  return {
    title: chosen.name,
    about: facts(
      outcome && outcomeBadge(outcome),
      when(chosen.time),
      tool && toolLink(chosen.app, tool),
      chosen.device,
      chosen.release,
      simulatedBadge(chosen.resource),
      session && link("/session", { id: session, span: chosen.span_id }, "See the whole visit"),
    ),
    body: [
      (why !== "" || late !== undefined) && card("Cause", [why && h("pre", "", why), late]),
      card("Trace", waterfall(spans, chosen), facts(truncated && badge("warn", "cut short"), plural(spans.length, "span"), h("code", "", id))),
      stack && card("Stack", stackView(stack, chosen.frames, chosen.app, chosen.release)),
      columns("even", card("Attributes", definitions(attributes)), card("Resource", definitions(chosen.resource))),
      events.length > 0 && card("Events", events),
    ],
  };
}
