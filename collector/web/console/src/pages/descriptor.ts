// The part of a tool's page that shows its descriptor.
import type { Version } from "../api";
import { changeList } from "../changes";
import { type Child, h } from "../dom";
import { badge, card, columns, facts, muted, note, when } from "../widgets";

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

function whereabouts({ releases, releases_truncated, paths }: Version): Child[] {
  const named = releases.filter(Boolean).join(", ");
  return [named && `in ${named}${releases_truncated ? " and others" : ""}`, paths.length > 0 && `on ${paths.slice(0, 3).join(", ")}${paths.length > 3 ? " and others" : ""}`];
}

function historyItem(version: Version, index: number, all: Version[]): HTMLElement {
  const heading = facts(h("strong", "", when(version.first_seen)), ...whereabouts(version), version.current && badge("good", "in use"));
  const first = index === all.length - 1 ? "The earliest version on record." : "Another tool of the same name, beside the earlier one.";
  return h("li", "", heading, version.changes.length > 0 ? changeList(version.changes) : h("div", "", muted(first)));
}

function sideBySide(version: Version, _: number, inUse: Version[]): Child {
  const { descriptor, meta_receives: received } = version;
  const aside = facts(...(inUse.length > 1 ? whereabouts(version) : []), [h("mark", "", "marked"), " parts are dropped or cut"]);
  return columns(
    "even",
    card("As registered", h("pre", "", marked(descriptor, received ?? descriptor)), aside),
    card("What Meta AI receives", received === null ? note("The descriptor could not be read.") : h("pre", "", marked(received, received))),
  );
}

export function descriptorCards(versions: Version[]): Child {
  if (versions.length === 0) return card("Descriptor", note("No browser has reported this tool’s descriptor."));
  return [versions.filter((version) => version.current).map(sideBySide), card("Descriptor history", h("ol", "history", versions.map(historyItem)))];
}
