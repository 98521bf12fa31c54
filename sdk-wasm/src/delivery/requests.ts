// Puts queued records into requests, and settles them by the answer.

import type { Core } from "../core/bridge.js";
import { getCore } from "../core/loader.js";
import { attempt, parseJson } from "../util.js";
import { rewound, uptime } from "./clock.js";
import { byImportance, dequeue, drop, isCount, type Entry } from "./queue.js";
import { send, type Answer } from "./transport.js";

const MAX_RETRY_AFTER_MS = 3600_000;

// All scripts of a page share 64 KiB of keepalive requests, and one that does not fit is refused
// whole. So the last records go in small requests, most important first.
const SMALL_BATCH_BYTES = 7000;
const KEEPALIVE_BYTES = 64_000;
/** The part of that which is kept free for the count of what is lost. */
const COUNTS_BYTES = 2000;

interface Batch {
  entries: Entry[];
  body: Uint8Array<ArrayBuffer>;
}

/** What the answers so far say of the way to the collector. */
export const link = {
  /** Requests in a row that must be retried. */
  failures: 0,
  /** `uptime()` before which the collector asked not to be called. */
  notBefore: 0,
  /** Records accepted since the page loaded. */
  delivered: 0,
  /** The last request held only counts of drops, and was refused. To send them again at once would never end. */
  refusesCounts: false,
};

const underWay = new Set<Promise<void>>();
let keepaliveBytes = 0;
/** A 413 lowers it. */
let batchBytes = 200_000;

export const allAnswered = (): Promise<unknown> => Promise.all(underWay);

/** Encodes the first of `entries` together with as many like it as fit. One that cannot be encoded is dropped. */
const nextBatch = (core: Core, entries: Entry[], limit: number): Batch | undefined => {
  const first = entries[0]!;
  const alike = entries.filter((entry) => entry.resource === first.resource && entry.rewound === first.rewound);
  const resource = { ...(parseJson(first.resource) as object), "toolwatch.sent_at": Date.now() + rewound() - first.rewound };
  const [body, count] = attempt(() => core.encode(resource, alike, Math.min(limit, batchBytes))) ?? [];
  if (body && count) return { entries: alike.slice(0, count), body };
  drop([first], "rejected");
  return undefined;
};

const settle = (batch: Batch, { result, waitMs }: Answer): void => {
  for (const entry of batch.entries) entry.inFlight = undefined;
  const entries = batch.entries.filter((entry) => !entry.dequeued);
  if (result === "retry") {
    link.failures++;
    if (waitMs && waitMs > 0) link.notBefore = uptime() + Math.min(waitMs, MAX_RETRY_AFTER_MS);
    return;
  }
  link.failures = 0;
  link.notBefore = 0;
  link.refusesCounts = false;
  if (result === "delivered") {
    link.delivered += entries.length;
    dequeue(entries);
  } else if (result === "too_large" && batch.entries.length > 1) {
    batchBytes = Math.floor(batch.body.length / 2);
  } else {
    link.refusesCounts = entries.every(isCount);
    drop(entries, "rejected");
  }
};

const post = (batch: Batch, keepalive: boolean): Promise<void> => {
  const held = keepalive ? batch.body.length : 0;
  keepaliveBytes += held;
  for (const entry of batch.entries) entry.inFlight = keepalive ? "keepalive" : "plain";
  const request = send(batch.body, keepalive, batch.entries.length).then((answer) => {
    underWay.delete(request);
    keepaliveBytes -= held;
    attempt(settle, batch, answer);
  });
  underWay.add(request);
  return request;
};

/** Sends one batch from the start of `entries`, and waits for its answer. */
export const sendNext = async (core: Core, entries: Entry[]): Promise<void> => {
  // A retry is small and does without keepalive: a slow link or a full allowance may have been the cause.
  const batch = nextBatch(core, entries, link.failures ? SMALL_BATCH_BYTES : Infinity);
  if (batch) await post(batch, !link.failures && batch.body.length <= SMALL_BATCH_BYTES);
};

/** Whether a request that outlives the page holds it. */
export const isOnItsWay = (entry: Entry): boolean => entry.inFlight === "keepalive";

/** Sends what the keepalive allowance has room for. It awaits nothing, since the page may have no next task. */
export const sendLast = (entries: Entry[]): void => {
  let rest = byImportance(entries.filter((entry) => !isOnItsWay(entry)));
  const core = rest.length && uptime() >= link.notBefore && getCore();
  const room = rest.every(isCount) ? KEEPALIVE_BYTES : KEEPALIVE_BYTES - COUNTS_BYTES;
  while (core && rest.length) {
    const batch = nextBatch(core, rest, SMALL_BATCH_BYTES);
    const taken = batch?.entries ?? [rest[0]];
    rest = rest.filter((entry) => !taken.includes(entry));
    if (batch && keepaliveBytes + batch.body.length <= room) void post(batch, true);
    else if (taken.length > 1) return; // A lone record may be a large one, with smaller ones behind it.
  }
};
