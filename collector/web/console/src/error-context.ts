// What surrounds an error: its causes, the page's errors meanwhile, and what agents did next.
import type { Cause, ErrorDetail, PageError } from "./api";
import { stackView } from "./call-views";
import { track } from "./charts/inline";
import { type Child, h } from "./dom";
import { count, percent, sum } from "./format";
import { coverageNote } from "./visits";
import { card, muted, note } from "./widgets";

const line = ({ error_type, message }: Cause): string => [error_type, message].filter(Boolean).join(": ");

export function causeChain(causes: Cause[]): Child {
  return causes.length > 0 && h("ol", "causes", causes.map((cause) => h("li", "", muted("Caused by"), h("pre", "", line(cause)))));
}

export function pageErrorsCard(errors: PageError[], app: string, release: string): Child {
  const view = (error: PageError) => h("li", "", h("pre", "", line(error)), causeChain(error.causes), error.stack !== "" && stackView(error.stack, error, app, release));
  return errors.length > 0 && card("Page errors during the call", h("ol", "page-errors", errors.map(view)), "The call need not have caused them");
}

export function nextCard({ next, next_coverage }: ErrorDetail): HTMLElement {
  const total = sum(Object.values<number>({ ...next }));
  const row = (name: string, visits: number, tone: string) =>
    h("li", "", h("div", "", name, h("b", "", count(visits)), muted(percent(visits, total))), track(name, visits > 0 ? [{ from: 0, to: visits / total, tone }] : []));
  const rows = [
    row("Recovered: the tool then worked", next.recovered, "ok"),
    row("Retried, with no success", next.retried, "deadline_missed"),
    row("Tried another tool", next.other_tool, "handled"),
    row("Gave up", next.gave_up, "thrown"),
  ];
  return card("What agents did next", [total > 0 ? h("ol", "funnel", rows) : note("No whole visit with this error is stored."), coverageNote(next_coverage)], "in visits");
}
