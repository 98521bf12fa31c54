// What changed in a descriptor, with the words that differ marked.
import { diffWordsWithSpace } from "diff";
import type { Change } from "./api";
import { type Child, h } from "./dom";

/** Texts that differ in more words than this are shown without marks. */
const MOST_EDITS = 300;

function sides({ kind, before, after }: Change): Child {
  const [old, now] = [JSON.stringify(before), JSON.stringify(after)];
  if (kind !== "replaced") return kind === "added" ? h("ins", "", now) : h("del", "", old);
  const pieces = diffWordsWithSpace(old, now, { maxEditLength: MOST_EDITS });
  const side = (own: "added" | "removed") => pieces?.map((piece) => (piece[own] ? h("mark", "", piece.value) : !piece.added && !piece.removed && piece.value));
  return [h("del", "", side("removed") ?? old), h("ins", "", side("added") ?? now)];
}

export function changeList(changes: Change[]): HTMLElement {
  return h("ul", "changes", changes.map((change) => h("li", "", h("code", "muted", change.path || "/"), sides(change))));
}
