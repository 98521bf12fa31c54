// The part of a tool's page that shows its descriptor.
import type { Version } from "../api";
import { type Child, h } from "../dom";
import { badge, card, changeList, columns, facts, muted, note, when } from "../widgets";

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null && !Array.isArray(value);

/** `value` as indented JSON, with a mark on whatever `kept` lacks or has otherwise. */
function marked(value: unknown, kept: unknown, indent = ""): Child {
  if (!isObject(value) || Object.keys(value).length === 0) {
    const text = JSON.stringify(value);
    return text === JSON.stringify(kept) ? text : h("mark", "", text);
  }
  const members = Object.entries(value).map(([key, member], index) => {
    const survives = isObject(kept) && Object.hasOwn(kept, key);
    const text = [JSON.stringify(key), ": ", marked(member, survives ? kept[key] : member, `${indent}  `)];
    return [index > 0 && ",", `\n${indent}  `, survives ? text : h("mark", "", text)];
  });
  return ["{", members, `\n${indent}}`];
}

function historyItem(version: Version): HTMLElement {
  const releases = version.releases.filter(Boolean).join(", ");
  const heading = facts(h("strong", "", when(version.first_seen)), releases && `in ${releases}${version.releases_truncated ? " and others" : ""}`, version.current && badge("good", "in use"));
  return h("li", "", heading, version.changes.length > 0 ? changeList(version.changes) : h("div", "", muted("The earliest version on record.")));
}

export function descriptorCards(versions: Version[]): Child {
  const current = versions.find((version) => version.current);
  if (!current) return card("Descriptor", note("No browser has reported this tool’s descriptor."));
  const { descriptor, meta_receives: received } = current;
  return [
    columns(
      "even",
      card("As registered", h("pre", "", marked(descriptor, received ?? descriptor)), [h("mark", "", "marked"), " parts are dropped or cut"]),
      card("What Meta AI receives", received === null ? note("The descriptor could not be read.") : h("pre", "", marked(received, received))),
    ),
    card("Descriptor history", h("ol", "history", versions.map(historyItem))),
  ];
}
