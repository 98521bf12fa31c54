// Sends the queue as OTLP/HTTP: when, in what batches, and what each answer means.

import { debug, hasConsent } from "../config.js";
import type { Core } from "../core/bridge.js";
import { awaitCore, forgetWaitingJobs, getCore, waitingJobs } from "../core/loader.js";
import { atMost } from "../timers.js";
import type { FlushResult } from "../types.js";
import { attempt, parseJson } from "../util.js";
import { rewound, uptime } from "./clock.js";
import {
  adoptStored, byImportance, countDrop, dequeue, drop, dropExpired, DROPS, handOver, hasDropCounts,
  queue, queueDropCounts, save, type Entry,
} from "./queue.js";
import { send, type Answer } from "./transport.js";

/** The first batch leaves early, so that a dead collector is known of before the page closes. */
const FIRST_DELAY_MS = 100;
const DELAY_MS = 900;
const FULL_BATCH = 256;
const BATCH_BYTES = 200_000;
const MAX_BACKOFF_MS = 30_000;
const MAX_RETRY_AFTER_MS = 3600_000;
const FLUSH_TIMEOUT_MS = 5000;

// All scripts of a page share 64 KiB of keepalive requests, and a closing page never learns that
// one was refused. So the last flush goes in small requests, most important first. Those within
// TRUSTED_BYTES count as delivered; the others are also stored, and may arrive twice.
const KEEPALIVE_REQUEST_BYTES = 7000;
const TRUSTED_BYTES = 14_000;
const KEEPALIVE_BYTES = 62_000;
/** Kept free for the count of what is lost. */
const COUNTS_BYTES = 2000;

type Batch = [entries: Entry[], body: Uint8Array<ArrayBuffer>];

const requests = new Set<Promise<unknown>>();
let keepaliveBytes = 0;
let timer: ReturnType<typeof setTimeout> | undefined;
let draining: Promise<void> | undefined;
let failures = 0;
/** `uptime()` before which the collector asked not to be called. */
let notBefore = 0;
let sent = 0;
let closed = false;
let frozen: boolean | undefined;
let closeAgain = false;
let lookInStorage = true;

export const schedule = (): void => {
  if (closed) {
    // The app's own pagehide handler has withdrawn a tool or ended a call.
    if (!closeAgain) queueMicrotask(() => attempt(() => close(frozen)));
    closeAgain = true;
  } else if (!failures && !draining && document.hidden) {
    void drain(); // A hidden page's timers may never fire.
  } else {
    const full = !failures && queue.length >= FULL_BATCH;
    if (!timer || (full && queue.length === FULL_BATCH)) drainIn(full ? 0 : DELAY_MS);
  }
};

const drainIn = (wait: number): void => {
  cancelTimer();
  timer = setTimeout(drain, wait);
};

const cancelTimer = (): void => {
  clearTimeout(timer);
  timer = undefined;
};

/** Encodes the first of `entries` together with as many like it as fit. */
const nextBatch = (core: Core, entries: Entry[], limit: number): Batch | undefined => {
  const first = entries[0]!;
  const alike = entries.filter((entry) => entry.resource === first.resource && entry.rewound === first.rewound);
  const sentAt = Date.now() + rewound() - first.rewound;
  const [body, count] =
    attempt(() => core.encode({ ...(parseJson(first.resource) as object), "toolwatch.sent_at": sentAt }, alike, limit)) ?? [];
  if (count) return [alike.slice(0, count), body!];
  drop([first], "rejected");
  return undefined;
};

const post = ([entries, body]: Batch, keepalive: boolean): Promise<unknown> => {
  const held = keepalive ? body.length : 0;
  keepaliveBytes += held;
  for (const entry of entries) entry._inFlight = keepalive ? keepaliveBytes : Infinity;
  const request: Promise<unknown> = send(body, keepalive)
    .then((answer) => {
      keepaliveBytes -= held;
      for (const entry of entries) entry._inFlight = undefined;
      answered(entries.filter((entry) => !entry._dequeued), answer);
    })
    .catch(() => {})
    .then(() => requests.delete(request));
  requests.add(request);
  return request;
};

const answered = (entries: Entry[], [status, after]: Answer): void => {
  debug("sent", entries.length, "records:", status ?? "no answer; check the endpoint, CORS and connect-src");
  if (!status || [429, 502, 503, 504].includes(status)) {
    failures++;
    const wait = +after! * 1000 || Date.parse(after!) - Date.now();
    if (wait > 0) notBefore = uptime() + Math.min(wait, MAX_RETRY_AFTER_MS);
  } else {
    failures = notBefore = 0;
    if (status < 300) {
      sent += entries.length;
      dequeue(entries);
    } else {
      drop(entries, "rejected");
      // Their count follows soon, unless it was only a count that was refused.
      if (entries.some(({ name }) => name !== DROPS)) drainIn(DELAY_MS);
    }
  }
};

/** One request at a time, until what was queued at the start has left or a request fails. */
const drain = (insist?: boolean): Promise<void> => {
  cancelTimer();
  return (draining ??= sendQueued(insist)
    .catch(() => failures++)
    .then(() => {
      draining = undefined;
      if (closed) return;
      save(failures || document.hidden ? queue : []);
      if (!queue.length) return;
      const backoff = Math.min(500 * 2 ** failures, MAX_BACKOFF_MS) * (0.75 + Math.random() / 2);
      if (failures) drainIn(Math.max(backoff, notBefore - uptime()));
      else schedule();
    }));
};

const sendQueued = async (insist?: boolean): Promise<void> => {
  await Promise.all(requests);
  if (!hasConsent() || closed || (!insist && uptime() < notBefore)) return;
  if (lookInStorage) {
    lookInStorage = false;
    const wait = adoptStored();
    if (wait < Infinity) setTimeout(reopen, wait);
  }
  const core = await awaitCore();
  if (!core) failures++;
  dropExpired();
  queueDropCounts();
  let rest = [...queue];
  while (core && !closed) {
    rest = rest.filter((entry) => !entry._dequeued && !entry._inFlight);
    if (!rest.length) return;
    const batch = nextBatch(core, rest, BATCH_BYTES);
    if (!batch) continue;
    // After a failure, do without keepalive: a full allowance may have been the cause.
    await post(batch, !failures && batch[1].length <= KEEPALIVE_REQUEST_BYTES);
    if (failures) return;
  }
};

export const flush = async (): Promise<FlushResult> => {
  const before = sent;
  const tryAll = async () => {
    await draining;
    await drain(true);
    if (!failures && hasDropCounts() && sent > before) await drain();
  };
  await atMost(FLUSH_TIMEOUT_MS, tryAll());
  return { sent: sent - before, pending: queue.length + waitingJobs() };
};

/** Those that may not reach the collector if the page ends now. */
const doubtful = () => queue.filter((entry) => !(entry._inFlight! <= TRUSTED_BYTES));
/** Whether no request that outlives the page holds it. */
const isUnsent = (entry: Entry) => !isFinite(entry._inFlight!);

/** Encodes and sends with no await, since the page may have no next task. */
const sendLast = (entries: Entry[], room = KEEPALIVE_BYTES): void => {
  const core = entries.length && uptime() >= notBefore && getCore();
  let rest = byImportance(entries.filter(isUnsent));
  while (core && rest.length) {
    const batch = nextBatch(core, rest, KEEPALIVE_REQUEST_BYTES);
    const taken = batch?.[0] ?? [rest[0]];
    rest = rest.filter((entry) => !taken.includes(entry));
    if (batch && keepaliveBytes + batch[1].length <= room) void post(batch, true);
    else if (taken.length > 1) return;
  }
};

/** The page is hidden, and may be killed without another event. */
export const hide = (): void => {
  if (closed || !hasConsent()) return;
  if (!failures) sendLast(queue);
  save(doubtful());
  if (!failures) void drain();
};

/**
 * The page is closing or freezing: send what can be sent, and store the rest. What neither took
 * is counted as lost, unless the page `mayWake`.
 */
export const close = (mayWake?: boolean): void => {
  closed = true;
  frozen = mayWake;
  closeAgain = false;
  cancelTimer();
  if (!hasConsent()) return;
  if (!mayWake) countDrop("core_unavailable", forgetWaitingJobs());
  queueDropCounts(true);
  if (!failures && navigator.onLine) sendLast(queue);
  let unsaved = save(doubtful());
  if (unsaved.length && !mayWake) {
    sendLast(unsaved);
    drop(unsaved.filter(isUnsent), "page_closed");
    const known = queue.length;
    queueDropCounts(true);
    const counts = queue.slice(known);
    sendLast(counts, KEEPALIVE_BYTES + COUNTS_BYTES);
    unsaved = save(doubtful());
  }
  handOver();
  // What is not in storage stays, in case the page wakes and its last requests have failed.
  dequeue(doubtful().filter((entry) => !unsaved.includes(entry)));
};

/** The page has started, woken or come online, or consent has been given. */
export const reopen = (): void => {
  closed = false;
  lookInStorage = true;
  drainIn(FIRST_DELAY_MS);
};
