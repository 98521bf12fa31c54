// A trace's spans on one time axis, of which one is chosen.
import type { Span } from "../api";
import { type Child, h } from "../dom";
import { duration, millis } from "../format";
import { here, remember } from "../url";
import { badge, muted, note } from "../widgets";
import { track } from "./inline";

const DEEPEST_INDENT = 12;
/** The collector corrects a device's clock itself when it is off by 5 seconds. A backend further off really ran then. */
const MOST_SKEW_MS = 6000;

interface Row<S> {
  span: S;
  depth: number;
  /** What is added to its time. */
  shift: number;
}

export const exceptionOf = (span: Span): Span["attributes"] | undefined => span.events.findLast((event) => event.name === "exception")?.attributes;

/** How far a call's backend spans must move to lie within it, if the two clocks seem to differ. */
function skew(call: Span, children: Span[]): number {
  const backend = children.filter((child) => child.device === "server");
  if (call.device === "server" || backend.length === 0) return 0;
  const first = Math.min(...backend.map((child) => millis(child.time))) - millis(call.time);
  const last = Math.max(...backend.map((child) => millis(child.time) + child.duration_ms)) - millis(call.time);
  const room = call.duration_ms - (last - first);
  // A backend runs on after a call that was given up.
  const wasAwaited = room >= 0 && !["deadline_missed", "cancelled", "abandoned"].includes(call.attributes["toolwatch.outcome"] ?? "");
  if (first >= 0 && (wasAwaited ? last : first) <= call.duration_ms) return 0;
  const shift = (wasAwaited ? room / 2 : 0) - first;
  return Math.abs(shift) <= MOST_SKEW_MS ? shift : 0;
}

/** Parents before their children. Spans whose parent is missing, or in a circle, start at the left. */
function arrange<S extends Span>(spans: S[]): Row<S>[] {
  const children = new Map<string, S[]>(spans.map((span) => [span.span_id, []]));
  for (const span of spans) children.get(span.parent_span_id)?.push(span);
  const rows = new Map<S, Row<S>>();
  const roots = spans.filter((span) => !children.has(span.parent_span_id));
  const pending = [...roots, ...spans].reverse().map((span) => ({ span, depth: 0, shift: 0 }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (rows.has(next.span)) continue;
    rows.set(next.span, next);
    const below = children.get(next.span.span_id) ?? [];
    const shift = next.shift + skew(next.span, below);
    for (const span of below.toReversed()) pending.push({ span, depth: next.depth + 1, shift: span.device === "server" ? shift : next.shift });
  }
  return [...rows.values()];
}

function tone(span: Span): string {
  if (span.record === "late_result") return "deadline_missed";
  return span.attributes["toolwatch.outcome"] ?? (span.status === "error" || exceptionOf(span) ? "thrown" : "p50");
}

/** `choose` is told of each span that the reader picks. The page is not loaded again, so the place and the focus stay. */
export function waterfall<S extends Span>(spans: S[], chosen: S, choose: (span: S) => void): Child {
  const rows = arrange(spans);
  const startOf = ({ span, shift }: Row<S>) => millis(span.time) + shift;
  const start = Math.min(...rows.map(startOf));
  const length = Math.max(0.001, ...rows.map((row) => startOf(row) - start + row.span.duration_ms));
  const links = rows.map((row) => {
    const { span, depth } = row;
    const offset = startOf(row) - start;
    const failure = span.record === "other" && (exceptionOf(span) ? "exception" : span.status === "error" && "error");
    const name = h("span", "clip", failure && [badge("bad", failure), " "], span.name, " ", muted(span.app));
    name.style.paddingLeft = `${String(16 * Math.min(depth, DEEPEST_INDENT))}px`;
    const bar = track(`starts at ${duration(offset)}`, [{ from: offset / length, to: (offset + span.duration_ms) / length, tone: tone(span) }]);
    const link = h("a", { href: here({ span: span.span_id }), "aria-current": span === chosen && "true" }, name, bar, h("span", "number", duration(span.duration_ms)));
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      for (const other of links) other.ariaCurrent = other === link ? "true" : null;
      remember({ span: span.span_id });
      choose(span);
    });
    return link;
  });
  const ruler = h("span", "ruler", [0, 0.25, 0.5, 0.75].map((share) => muted(duration(share * length))));
  const view = h("div", "waterfall", h("div", "", h("span"), ruler, h("span")), links);
  view.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const next = step && links[links.findIndex((link) => link === event.target) + step];
    if (!next) return;
    event.preventDefault();
    next.focus();
    next.click();
  });
  const moved = Math.max(...rows.map(({ shift }) => Math.abs(shift)));
  return [view, moved > 0 && note(`The backend’s spans were moved by ${duration(moved)} to lie within their call. The device’s clock probably differs from the server’s.`)];
}
