// One visit in the order in which it happened.
import { get, type Span } from "../api";
import { cause } from "../call-views";
import { type Child, h } from "../dom";
import { clockSeconds, date, duration, millis, plural, words } from "../format";
import { visitSampling } from "../sampling";
import { param } from "../url";
import { badge, card, facts, link, muted, outcomeBadge, type Page, simulatedBadge, toolLink, when } from "../widgets";
import { findPage } from "./find";

/** A call this soon after a failed one of the same tool reads as the agent trying again. */
const RETRY_WINDOW_MS = 60_000;

const toolOf = (span: Span): string => span.attributes["gen_ai.tool.name"] ?? "";
const endOf = (span: Span): number => millis(span.time) + span.duration_ms;
/** A late result starts with its call, but is news only when it ends. */
const timeOf = (span: Span): number => (span.record === "late_result" ? endOf(span) : millis(span.time));

/** How many failed attempts came directly before each call. */
function retries(calls: Span[]): Map<Span, number> {
  const counts = new Map<Span, number>();
  const latest = new Map<string, Span>();
  for (const call of calls) {
    const before = latest.get(toolOf(call));
    if (before && before.attributes["toolwatch.outcome"] !== "ok") {
      const wait = millis(call.time) - endOf(before);
      if (wait >= 0 && wait < RETRY_WINDOW_MS) counts.set(call, (counts.get(before) ?? 0) + 1);
    }
    latest.set(toolOf(call), call);
  }
  return counts;
}

function describe(span: Span, retry: number | undefined): Child {
  const { attributes } = span;
  const open = (text: Child) => link("/trace", { id: span.trace_id, span: span.span_id }, text);
  const tool = toolLink(span.app, toolOf(span));
  const why = cause(span) && h("p", "muted", cause(span));
  switch (span.record) {
    case "call": {
      const input = attributes["gen_ai.tool.call.arguments"];
      const again = retry !== undefined && badge("warn", `retry ${String(retry)}`);
      return [facts(open(h("strong", "", toolOf(span))), outcomeBadge(attributes["toolwatch.outcome"] ?? ""), duration(span.duration_ms), again), why, input && h("pre", "", input)];
    }
    case "page": {
      const host = attributes["toolwatch.host"] ?? "none";
      return facts("Page opened", host === "none" ? badge("warn", "no WebMCP host") : muted(`host: ${host}`));
    }
    case "register": {
      const result = attributes["toolwatch.registration"] ?? "ok";
      return [facts(["Registered ", tool], result !== "ok" && badge(result === "failed" ? "bad" : "warn", result)), why];
    }
    case "unregister":
      return ["Unregistered ", tool];
    case "late_result":
      return facts(open(`${toolOf(span)} settled late`), outcomeBadge(attributes["toolwatch.late.outcome"] ?? ""), duration(span.duration_ms));
    case "drops":
      return `The SDK dropped ${attributes["toolwatch.drop.count"] ?? "some"} records: ${words(attributes["toolwatch.drop.reason"] ?? "")}`;
    default:
      return facts(open(span.name), duration(span.duration_ms));
  }
}

function timeline(spans: Span[], retried: Map<Span, number>): HTMLElement {
  let path: string | undefined;
  let today = spans[0] && date(timeOf(spans[0]));
  const items = spans.map((span) => {
    const newDay = today !== (today = date(timeOf(span))) && h("li", "route", h("span"), h("span"), h("div", "", h("strong", "", today)));
    const now = span.record === "late_result" ? path : (span.attributes["url.path"] ?? path);
    const route = now !== path && h("li", "route", h("span"), h("i"), h("div", "", h("code", "", now)));
    path = now;
    const dot = h("i", { "data-tone": span.attributes["toolwatch.outcome"] });
    const current = span.span_id === param("span") && "true";
    return [newDay, route, h("li", { "aria-current": current }, h("time", { class: "muted", title: date(timeOf(span)) }, clockSeconds(timeOf(span))), dot, h("div", "", describe(span, retried.get(span))))];
  });
  return h("ol", "timeline", items);
}

export async function sessionPage(): Promise<Page> {
  const id = param("id");
  const found = await get("sessions/{session}", { session: id });
  const opens = (span: Span) => Number(span.record === "page");
  const spans = found.spans.toSorted((a, b) => timeOf(a) - timeOf(b) || opens(b) - opens(a));
  const [first] = spans;
  if (!first) return findPage(id);

  const calls = spans.filter((span) => span.record === "call");
  const retried = retries(calls);
  const length = Math.max(...spans.map(endOf)) - millis(first.time);
  const aside = facts(found.truncated && badge("warn", "cut short"), plural(calls.length, "call"), retried.size > 0 && `${String(retried.size)} retried`, duration(length));
  const list = timeline(spans, retried);
  const user = spans.map((span) => span.attributes["user.id"]).find(Boolean);
  return {
    title: "Visit",
    about: facts(h("code", "", id), when(first.time), first.app, first.release, first.device, user && link("/user", { user }, `user ${user}`), simulatedBadge(first.resource)),
    body: [visitSampling(spans), card("Timeline", list, aside)],
    mounted: () => {
      const current = list.querySelector("[aria-current]");
      current?.scrollIntoView({ block: "center" });
      current?.querySelector("a")?.focus({ preventScroll: true });
    },
  };
}
