import { type FindingList, scoped, type StoredFinding } from "../api";
import type { Child } from "../dom";
import { findingList } from "../finding-list";
import { count } from "../format";
import { searchable } from "../lists";
import { part } from "../parts";
import { params } from "../url";
import { card, cutShort, facts, note, type Page, toolLink } from "../widgets";

function list({ findings, truncated }: FindingList): Child {
  const current = findings.filter((finding) => finding.current).length;
  const text = ({ app, tool, rule, message }: StoredFinding) => [app, tool, rule, message].join(" ");
  const draw = (some: StoredFinding[]) => findingList(some, ({ app, tool }) => facts(tool && toolLink(app, tool), app));
  const none = current === 0 && note(findings.length > 0 ? "What is live has none of these any more." : "Nothing found in the descriptors or the traffic of this range.");
  return [
    truncated && cutShort("There are too many tools to judge them all. Filter by app or release to see others."),
    card("Errors first", [none, searchable("Search findings", findings, text, draw)], facts(`${count(current)} live`, `${count(findings.length - current)} mended`)),
  ];
}

export function findingsPage(): Page {
  return { title: "Findings", about: "What is wrong that no error reports", body: part("Errors first", scoped("findings", params(["tool"])), list) };
}
