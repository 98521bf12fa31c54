// The queue's copy in web storage, through which a later page sends what this one could not.

import { idsOf, randomHex } from "../ids.js";
import type { SpanRecord } from "../types.js";
import { attempt, isObject } from "../util.js";
import { rewound } from "./clock.js";
import { byImportance, isCount, isExpired, queue, serialize, type Entry, type Stored } from "./queue.js";
import * as storage from "./storage.js";

/** About 800 calls, and an eighth of what a browser gives the whole origin. */
const MAX_STORED_CHARS = 600_000;

/** The id under which this page keeps its copy. */
let pageId: string | undefined;

/** Stores as many of the first `texts` as fit, but no fewer than `least`. Returns how many. */
const storeFirst = (id: string, texts: string[], least: number, area: storage.Area): number => {
  for (let count = texts.length; ; count = Math.max(least, Math.floor(count / 2))) {
    if (storage.store(id, `[${texts.slice(0, count).join()}]`, area)) return count;
    if (count <= least) return 0;
  }
};

/**
 * Replaces this page's stored copy with the most important of `entries`. Returns those left out.
 * The old copy stays until the new one is written, since a browser kills a tab that is slow to close.
 */
export const save = (entries: Entry[]): Entry[] => {
  if (!entries.length) {
    if (pageId) storage.remove(pageId);
    return [];
  }
  pageId ??= randomHex();
  const sorted = byImportance(entries);
  const texts: string[] = [];
  let size = 0;
  for (const entry of sorted) {
    const text = attempt(serialize, entry) ?? "null";
    size += text.length;
    if (size > MAX_STORED_CHARS) break;
    texts.push(text);
  }
  // Where the app has left no room even for the counts, the tab's own storage has a quota apart.
  const least = Math.max(1, sorted.filter(isCount).length);
  let stored = 0;
  for (const area of storage.AREAS) {
    const count = stored ? 0 : storeFirst(pageId, texts, least, area);
    if (!count) storage.remove(pageId, [area]);
    stored += count;
  }
  return sorted.slice(stored);
};

/** Lets go of what `save` stored, so that any page may send it. */
export const handOver = (): void => {
  pageId = undefined;
};

const entriesIn = (stored: unknown): (SpanRecord & Stored)[] =>
  Array.isArray(stored) ? stored.filter((entry) => isObject(entry?.attributes) && entry.resource) : [];

/** Takes over what other pages stored. Returns the milliseconds until more is due, or `Infinity`. */
export const adoptStored = (): number => {
  storage.removeStranded((stored) => entriesIn(stored).every(isExpired));
  const before = queue.length;
  let wait = Infinity;
  for (const id of storage.storedIds()) {
    if (id === pageId) continue;
    const entries = entriesIn(storage.read(id));
    const early = (entries[0]?.due ?? 0) - Date.now();
    if (early > 0) {
      wait = Math.min(wait, early);
      continue;
    }
    storage.remove(id);
    // The storage quota bounds these, so they may pass the queue's limit.
    for (const entry of entries) queue.push({ ...entry, ids: idsOf(entry), rewound: entry.rewound + rewound(), due: undefined });
  }
  if (queue.length > before) save(queue); // This page may be killed before it has sent them.
  return wait;
};
