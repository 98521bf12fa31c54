// The records that the collector has not yet accepted.
//
// - A record leaves only when it is accepted, counted as a drop, or left in storage for a later page.
// - Its ids and times never change, so the collector can tell a repeat.
// - When something must go, `ok` calls go first and failures last.

import { debug, hasConsent } from "../config.js";
import { randomIds, recordOf, type Span } from "../ids.js";
import { visitAttributes } from "../sampling.js";
import type { Attributes } from "../types.js";
import { rewound } from "./clock.js";
import { resourceJson } from "./resource.js";
import * as storage from "./storage.js";

export type DropReason = "queue_full" | "expired" | "rejected" | "page_closed" | "before_send" | "core_unavailable";

/** What storage holds of an entry beside its `SpanRecord`. */
export interface Stored {
  /** The resource as JSON: a stored record keeps the release that made it. */
  resource: string;
  /** `rewound()` at its start; in storage, relative to the time of storing. */
  rewound: number;
  /** No page may send it before this time. */
  due?: number;
  /** A page sent it, and ended before the answer. */
  likelyDelivered?: boolean;
}

export interface Entry extends Span, Stored {
  /** The kind of request that holds it now. Only one with keepalive outlives the page. */
  inFlight?: "keepalive" | "plain";
  dequeued?: boolean;
}

const MAX_ENTRIES = 2048;
const MAX_AGE_MS = 24 * 3600_000;
const DROPS = "toolwatch.drops";

/** Lower is sent sooner at the close of the page, and dropped later. */
const enum Rank {
  Count,
  Failure,
  Other,
  OkCall,
}

export let queue: Entry[] = [];
/** Drops that have no record yet. */
const drops = new Map<DropReason, number>();

export const entryOf = (name: string, attributes: Attributes, ids = randomIds(), startTime = Date.now(), duration = 0, rewoundAtStart = rewound()): Entry => ({
  name,
  attributes,
  startTime,
  endTime: startTime + duration,
  ids,
  rewound: rewoundAtStart,
  resource: resourceJson(),
});

/** A record of something that happened just now. */
export const instant = (name: string, attributes: Attributes): Entry => entryOf(name, { ...attributes, ...visitAttributes(storage.sessionId()) });

/** Whether it is a count of drops. */
export const isCount = (entry: Entry): boolean => entry.name === DROPS;

const rank = (entry: Entry): Rank => {
  if (isCount(entry)) return Rank.Count;
  if (entry.attributes["error.type"] || entry.attributes["toolwatch.late.outcome"]) return Rank.Failure;
  // To drop a call that may have arrived would leave the count in doubt.
  return entry.attributes["toolwatch.outcome"] && !entry.likelyDelivered ? Rank.OkCall : Rank.Other;
};

export const byImportance = (entries: Entry[]): Entry[] => [...entries].sort((a, b) => rank(a) - rank(b));

/** A record that a request holds is about to leave anyway. */
const dropLeastImportant = (): void => {
  for (const least of [Rank.OkCall, Rank.Other, Rank.Failure, Rank.Count]) {
    const index = queue.findIndex((entry) => !entry.inFlight && rank(entry) === least);
    if (index < 0) continue;
    queue[index]!.dequeued = true;
    return countLost(queue.splice(index, 1), "queue_full");
  }
};

export const enqueue = (entry: Entry): void => {
  if (queue.push(entry) > MAX_ENTRIES) dropLeastImportant();
};

export const dequeue = (entries: Entry[]): void => {
  for (const entry of entries) entry.dequeued = true;
  queue = queue.filter((entry) => !entry.dequeued);
};

export const countDrop = (reason: DropReason, count = 1): void => {
  if (hasConsent() && count) drops.set(reason, (drops.get(reason) ?? 0) + count);
};

const countLost = (entries: Entry[], reason: DropReason): void => {
  for (const entry of entries) {
    const { attributes } = entry;
    // A lost count is not a lost span: it goes back to be sent again.
    if (isCount(entry)) countDrop(attributes["toolwatch.drop.reason"] as DropReason, attributes["toolwatch.drop.count"] as number);
    else countDrop(reason);
    if (attributes["toolwatch.descriptor"]) storage.forgetFingerprint(attributes["toolwatch.descriptor.fingerprint"]);
  }
};

export const drop = (entries: Entry[], reason: DropReason): void => {
  if (!entries.length) return;
  debug("dropped", entries.length, "records:", reason);
  dequeue(entries);
  countLost(entries, reason);
};

export const hasDropCounts = (): boolean => drops.size > 0;

/** Turns the counts into records, and returns those. They skip `beforeSend`, so they carry no path or user. */
export const queueDropCounts = (): Entry[] => {
  const counts = [...drops].map(([reason, count]) => instant(DROPS, { "toolwatch.drop.reason": reason, "toolwatch.drop.count": count }));
  drops.clear();
  queue.push(...counts);
  return counts;
};

/** After this age the collector could no longer tell a repeat. */
export const isExpired = ({ endTime }: { endTime: number }): boolean => !(endTime > Date.now() - MAX_AGE_MS);

export const dropExpired = (): void => {
  // Most visits end with a request that arrives, and many visitors stay away for a day.
  dequeue(queue.filter((entry) => isExpired(entry) && entry.likelyDelivered));
  drop(queue.filter(isExpired), "expired");
};

export const serialize = (entry: Entry): string => {
  const stored: Stored = {
    resource: entry.resource,
    rewound: entry.rewound - rewound(),
    due: entry.due,
    likelyDelivered: entry.likelyDelivered || entry.inFlight === "keepalive" || undefined,
  };
  return JSON.stringify({ ...recordOf(entry), events: entry.events, ...stored });
};

export const clear = (): void => {
  dequeue(queue);
  drops.clear();
};
