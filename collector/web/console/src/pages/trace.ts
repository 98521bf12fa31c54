// One call in its trace: its cause, a waterfall, and the details of the chosen span.
import { get, type Span, type TraceSpan } from "../api";
import { cause, stackView } from "../call-views";
import { exceptionOf, waterfall } from "../charts/waterfall";
import { type Child, h, nodes } from "../dom";
import { causeChain, pageErrorsCard } from "../error-context";
import { duration, plural } from "../format";
import { traceSampling } from "../sampling";
import { param } from "../url";
import { badge, card, columns, definitions, facts, link, note, outcomeBadge, type Page, simulatedBadge, toolLink, when } from "../widgets";
import { findPage } from "./find";

const MOST_BACKEND_CAUSES = 3;

function causeOf(span: Span): string {
  return cause(span) || cause({ attributes: exceptionOf(span) ?? {}, failed: false }) || span.status_message;
}

function lateNotice(spans: Span[], call: Span): Child {
  const late = spans.find((span) => span.record === "late_result" && span.parent_span_id === call.span_id);
  if (!late) return undefined;
  const outcome = late.attributes["toolwatch.late.outcome"] ?? "";
  const changed = outcome === "ok" && late.attributes["toolwatch.read_only"] !== "true";
  const consequence = call.failed ? changed && ". The tool changes state, so it took effect after the agent had given up." : ". The agent on this device waits, and so got that answer.";
  return note(`It settled after ${duration(late.duration_ms)} as `, outcomeBadge(outcome), consequence);
}

function causeCard(spans: Span[], subject: TraceSpan): Child {
  const backend = spans.filter((span) => span !== subject && span.record === "other" && exceptionOf(span)).slice(-MOST_BACKEND_CAUSES);
  const parts = nodes([
    causeOf(subject) !== "" && h("pre", "", causeOf(subject)),
    causeChain(subject.causes),
    lateNotice(spans, subject),
    backend.map((span) => [note("In ", h("strong", "", span.name), " of ", span.app, ":"), h("pre", "", causeOf(span))]),
  ]);
  return parts.length > 0 && card("Cause", parts);
}

function details(span: TraceSpan, subject: Span): Child {
  const { "exception.stacktrace": own, ...attributes } = span.attributes;
  const stack = own ?? exceptionOf(span)?.["exception.stacktrace"];
  const events = span.events.filter((event) => event.name !== "toolwatch.page_error").map((event) => [note(h("strong", "", event.name), " ", when(event.time)), definitions(event.attributes)]);
  return [
    span !== subject && card(span.name, causeOf(span) !== "" && h("pre", "", causeOf(span)), facts(span.app, when(span.time), duration(span.duration_ms))),
    stack && card("Stack", stackView(stack, span, span.app, span.release)),
    span !== subject && pageErrorsCard(span.page_errors, span.app, span.release),
    columns("even", card("Attributes", definitions(attributes)), card("Resource", definitions(span.resource))),
    events.length > 0 && card("Events", events),
  ];
}

export async function tracePage(): Promise<Page> {
  const id = param("id");
  if (!/^[\da-f]{32}$/i.test(id)) return findPage(id);
  const { spans, truncated } = await get("traces/{trace_id}", { trace_id: id });
  const call = spans.find((span) => span.record === "call");
  const chosen = spans.find((span) => span.span_id === param("span").toLowerCase()) ?? call ?? spans[0];
  if (!chosen) return findPage(id);

  const subject = chosen.record === "call" ? chosen : (call ?? chosen);
  const { "gen_ai.tool.name": tool, "toolwatch.outcome": outcome, "session.id": session } = subject.attributes;
  const below = h("div", "span-details", details(chosen, subject));
  const choose = (span: TraceSpan) => {
    // A shorter page would scroll.
    below.style.minHeight = `${String(below.offsetHeight)}px`;
    below.replaceChildren(...nodes(details(span, subject)));
  };
  const picture = card("Trace", waterfall(spans, chosen, choose), facts(truncated && badge("warn", "cut short"), plural(spans.length, "span"), h("code", "", id)));
  return {
    title: subject.name,
    about: facts(
      outcome && outcomeBadge(outcome),
      when(subject.time),
      tool && toolLink(subject.app, tool),
      subject.device,
      subject.release,
      simulatedBadge(subject.resource),
      session && link("/session", { id: session, span: subject.span_id }, "See the whole visit"),
    ),
    body: [causeCard(spans, subject), pageErrorsCard(subject.page_errors, subject.app, subject.release), traceSampling(spans), picture, below],
    mounted: () => {
      const row = picture.querySelector<HTMLElement>("[aria-current]");
      row?.parentElement?.scrollTo(0, row.offsetTop - row.parentElement.clientHeight / 2);
    },
  };
}
