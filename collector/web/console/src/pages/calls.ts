import { type Counted, scoped } from "../api";
import { callTable } from "../call-views";
import { type Child, h } from "../dom";
import { count, moment, plural } from "../format";
import { openIncidents } from "../incidents";
import { pager } from "../lists";
import { extra, part } from "../parts";
import { param, params, PINNED, RANGE } from "../url";
import { card, facts, link, note, type Page } from "../widgets";

export const CALL_FILTERS = ["outcome", "validation", "q", "tool", "session", "error_group", "only", "field", "keyword", "min_ms", "max_ms"];

const total = ({ calls, stored }: Counted): Child => h("span", "total", plural(calls, "call"), stored !== calls && `, estimated from ${count(stored)} sampled`);

function expiry({ kept_since }: Counted): Child {
  const kept = Date.parse(kept_since);
  // A range as long as the retention begins a moment before it.
  return Date.parse(RANGE.since) < kept - 60_000 && note(`Calls from before ${moment(kept)} may have expired. They still count in totals, but cannot be listed.`);
}

export function callsPage(): Page {
  const incidents = param("tool") !== "" && openIncidents();
  const page = scoped("calls", params([...CALL_FILTERS, "cursor", "limit"]));
  const counted = scoped("calls/count", params(CALL_FILTERS));
  return {
    title: "Calls",
    about: facts("Single calls", link("/errors", { ...PINNED, ...params(["tool", "outcome", "q"]) }, "Group by error")),
    body: [
      incidents,
      part("Newest first", page, ({ calls, next }) => card("Newest first", [callTable(calls), pager(next, "Newest", "Older calls")], extra(counted, total))),
      extra(counted, expiry),
    ],
  };
}
