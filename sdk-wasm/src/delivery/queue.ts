// The records that the collector has not yet accepted.
//
// - A record leaves only when it is accepted, counted as a drop, or left in storage for a later page.
// - Its ids and times never change, so the collector can tell a repeat.
// - When something must go, `ok` calls go first and failures last.

import { config, debug, hasConsent } from "../config.js";
import { VERSION } from "../generated/version.js";
import { idsOf, randomHex, randomIds, recordOf, type Span } from "../ids.js";
import type { Attributes, SpanRecord } from "../types.js";
import { attempt, isObject } from "../util.js";
import { rewound } from "./clock.js";
import * as storage from "./storage.js";

export type DropReason = "queue_full" | "expired" | "rejected" | "page_closed" | "before_send" | "core_unavailable";

/** What storage holds of an entry beside its `SpanRecord`. */
interface Stored {
  /** The resource as JSON: a stored record keeps the release that made it. */
  resource: string;
  /** `rewound()` at its start; in storage, relative to the time of storing. */
  rewound: number;
  /** No page may send it before this time. */
  due?: number;
}

export interface Entry extends Span, Stored {
  /** While a request holds it: the keepalive bytes in flight once that request was, or `Infinity` without keepalive. */
  _inFlight?: number;
  _dequeued?: boolean;
}

const MAX_ENTRIES = 2048;
const MAX_STORED_CHARS = 500_000;
const MAX_AGE_MS = 24 * 3600_000;
export const DROPS = "toolwatch.drops";

export let queue: Entry[] = [];
const drops = new Map<DropReason, number>();
let resource: string | undefined;
let pageId: string | undefined;

const deviceClass = (agent: string): string => {
  if (agent.includes("Greatwhite") && agent.includes("; wv)")) return "glasses";
  if (/Mobi|Android|iPad/.test(agent)) return "mobile";
  return /Windows|Macintosh|X11/.test(agent) ? "desktop" : "other";
};

/** It has every member from the start, since adding one to an object later costs an allocation. */
export const entryOf = (name: string, attributes: Attributes, ids = randomIds(), startTime = Date.now(), duration = 0, rewoundAtStart = rewound()): Entry => ({
  name,
  attributes,
  startTime,
  endTime: startTime + duration,
  _ids: ids,
  _inFlight: undefined,
  _dequeued: false,
  rewound: rewoundAtStart,
  resource: (resource ??= JSON.stringify({
    "service.name": config.app,
    "service.version": config.release,
    "deployment.environment.name": config.environment,
    "telemetry.sdk.name": "toolwatch",
    "telemetry.sdk.version": VERSION,
    "toolwatch.device": deviceClass(navigator.userAgent),
  })),
});

/** A record of something that happened just now. */
export const instant = (name: string, attributes: Attributes): Entry => {
  attributes["session.id"] = storage.sessionId();
  return entryOf(name, attributes);
};

/** Lower is sent sooner at the close of the page, and dropped later. */
const rank = ({ name, attributes }: Entry): number => {
  if (name === DROPS) return 0;
  if (attributes["error.type"] || attributes["toolwatch.late.outcome"]) return 1;
  return attributes["toolwatch.outcome"] ? 3 : 2;
};

export const byImportance = (entries: Entry[]): Entry[] => [...entries].sort((a, b) => rank(a) - rank(b));

export const enqueue = (entry: Entry): void => {
  if (queue.push(entry) <= MAX_ENTRIES) return;
  for (let least = 3; least >= 0; least--) {
    const index = queue.findIndex((candidate) => rank(candidate) === least);
    if (index < 0) continue;
    queue[index]!._dequeued = true;
    return countLost(queue.splice(index, 1), "queue_full");
  }
};

export const dequeue = (entries: Entry[]): void => {
  for (const entry of entries) entry._dequeued = true;
  queue = queue.filter((entry) => !entry._dequeued);
};

export const countDrop = (reason: DropReason, count = 1): void => {
  if (hasConsent() && count) drops.set(reason, (drops.get(reason) ?? 0) + count);
};

const countLost = (entries: Entry[], reason: DropReason): void => {
  for (const { name, attributes } of entries) {
    // A lost count is not a lost span: it goes back to be sent again.
    if (name === DROPS) countDrop(attributes["toolwatch.drop.reason"] as DropReason, attributes["toolwatch.drop.count"] as number);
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

/**
 * Turns the counts into records, which skip `beforeSend` and so carry no path.
 * Unless `now`, it waits for earlier ones to leave, or they would pile up offline.
 */
export const queueDropCounts = (now?: boolean): void => {
  if (!now && drops.size && queue.some(({ name }) => name === DROPS)) return;
  for (const [reason, count] of drops) {
    queue.push(instant(DROPS, { "toolwatch.drop.reason": reason, "toolwatch.drop.count": count }));
  }
  drops.clear();
};

export const dropExpired = (): void => {
  const oldest = Date.now() - MAX_AGE_MS;
  drop(queue.filter((entry) => !(entry.endTime > oldest)), "expired");
};

export const serialize = (entry: Entry): string =>
  JSON.stringify({ ...recordOf(entry), events: entry.events, resource: entry.resource, rewound: entry.rewound - rewound(), due: entry.due });

/** Replaces this page's stored copy with the most important of `entries`. Returns those left out. */
export const save = (entries: Entry[]): Entry[] => {
  if (pageId) storage.remove(pageId);
  if (!entries.length) return entries;
  const sorted = byImportance(entries);
  const kept: string[] = [];
  let size = 0;
  for (const entry of sorted) {
    const json = attempt(() => serialize(entry)) ?? "0";
    if ((size += json.length) > MAX_STORED_CHARS) break;
    kept.push(json);
  }
  // Where the app has filled most of the quota, less may still fit.
  while (kept.length && !storage.store((pageId ??= randomHex()), `[${kept}]`)) kept.length >>= 1;
  return sorted.slice(kept.length);
};

/** Lets go of what `save` stored, so that any page may send it. */
export const handOver = (): void => {
  pageId = undefined;
};

/** Takes over what other pages stored. Returns the milliseconds until more is due, or `Infinity`. */
export const adoptStored = (): number => {
  let wait = Infinity;
  for (const id of storage.storedIds()) {
    if (id === pageId) continue;
    const stored = storage.read(id);
    const entries = (Array.isArray(stored) ? stored : []).filter(
      (entry) => isObject(entry?.attributes) && entry.resource,
    ) as (SpanRecord & Stored)[];
    const early = (entries[0]?.due ?? 0) - Date.now();
    if (early > 0) {
      wait = Math.min(wait, early);
      continue;
    }
    storage.remove(id);
    for (const entry of entries) enqueue({ ...entry, _ids: idsOf(entry), rewound: entry.rewound + rewound(), due: undefined });
  }
  return wait;
};

export const clear = (): void => {
  dequeue(queue);
  drops.clear();
};
