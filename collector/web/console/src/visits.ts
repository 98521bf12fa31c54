// What figures about whole visits have in common: their examples, and what they leave out.
import { type Child, h } from "./dom";
import { count, plural } from "./format";
import { link, note } from "./widgets";

interface Coverage {
  one_visit_in: number;
  calls_without_session: number;
  visits_left_out: number;
}

export function coverageNote({ one_visit_in, calls_without_session, visits_left_out }: Coverage): Child {
  const sentences = [
    one_visit_in > 1 && `Estimated from one visit in ${count(one_visit_in)}; choose a shorter range for exact counts.`,
    calls_without_session > 0 && `Left out: ${plural(calls_without_session, "call")} with no session.`,
    visits_left_out > 0 && `Left out: ${plural(visits_left_out, "visit")} that may have lost calls to sampling, or had over 10,000 calls.`,
  ].filter(Boolean);
  return sentences.length > 0 && note(sentences.join(" "));
}

/** A count of visits that unfolds to the latest of them. */
export function examples({ visits, sessions }: { visits: number; sessions: string[] }): HTMLElement {
  const links = sessions.map((id) => h("li", "", link("/session", { id }, h("code", "", id.slice(0, 8)))));
  return h("details", "examples", h("summary", { title: "Show the latest" }, plural(visits, "visit")), h("ul", "", links));
}
