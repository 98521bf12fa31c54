import { scoped } from "../api";
import { callTable } from "../call-views";
import { h } from "../dom";
import { here, param, params } from "../url";
import { card, facts, link, type Page } from "../widgets";

export const CALL_FILTERS = ["tool", "session", "error_group", "outcome", "validation"];

export async function callsPage(): Promise<Page> {
  const { calls, next } = await scoped("calls", params([...CALL_FILTERS, "cursor", "limit"]));
  const pages = facts(
    param("cursor") && h("a", { href: here({}) }, "Newest"),
    next && h("a", { href: here({ cursor: next }), rel: "next" }, "Older calls"),
  );
  return {
    title: "Calls",
    about: link("/errors", params(["tool", "outcome"]), "Group by error"),
    body: card("Newest first", [callTable(calls), h("p", "pages", pages)]),
  };
}
