// Where the search box leads: straight on if one thing has the id, and otherwise to a list.
import { get, type Match } from "../api";
import { h } from "../dom";
import { href, param, SHARED } from "../url";
import { card, cutShort, note, type Page, table, when } from "../widgets";

const KINDS: Record<string, string> = { trace: "Trace", session: "Visit", user: "User" };

function address({ kind, id, span_id }: Match): string {
  if (kind !== "user") return href(`/${kind}`, { id, span: span_id });
  return href("/user", { ...Object.fromEntries(SHARED.map((name) => [name, ""])), user: id, since: "30d", until: "" });
}

/** Also for a trace's or a visit's page whose id is not a whole one. */
export async function findPage(q = param("q")): Promise<Page> {
  const { matches, truncated } = await get("find", { q });
  const [only] = matches;
  if (!only) {
    const reasons = "It may not have arrived yet. It may have been left out by sampling, have expired, or have been erased.";
    return { title: "Nothing found", body: card(q, note("No stored trace, span, visit or user has this id. ", reasons)) };
  }
  if (matches.length === 1 && address(only) !== location.pathname + location.search) location.replace(address(only));
  const list = table(
    matches,
    [
      { name: "Id", kind: "wide", cell: (match) => h("a", { href: address(match) }, h("code", "", match.id)) },
      { name: "Kind", cell: (match) => KINDS[match.kind] },
      { name: "App", cell: (match) => match.app },
      { name: "Last seen", cell: (match) => when(match.last_seen) },
    ],
    "",
  );
  return { title: "Matches", body: card(q, [list, truncated && cutShort("Give more of the id to see others.")]) };
}
