// Sends the queue as OTLP/HTTP: when, in what batches, and what each answer means.

import { config, debug, hasConsent } from "../config.js";
import type { Core } from "../core/bridge.js";
import { awaitCore, forgetWaitingJobs, getCore, waitingJobs } from "../core/loader.js";
import type { FlushResult } from "../types.js";
import { attempt, parseJson } from "../util.js";
import { rewound } from "./clock.js";
import {
  adoptStored, byImportance, countDrop, dequeue, drop, dropExpired, handOver, hasDropCounts,
  queue, queueDropCounts, save, type Entry,
} from "./queue.js";

/** The first batch leaves early, so that a dead collector is known of before the page closes. */
const FIRST_DELAY_MS = 100;
const DELAY_MS = 900;
const FULL_BATCH = 256;
const BATCH_BYTES = 100_000;
const MAX_BACKOFF_MS = 30_000;
const MAX_RETRY_AFTER_MS = 3600_000;
const REQUEST_TIMEOUT_MS = 15_000;
const FLUSH_TIMEOUT_MS = 5000;

// All scripts of a page share 64 KiB of keepalive requests, and a closing page never learns that
// one was refused. So the last flush goes in small requests, most important first. Those within
// TRUSTED_BYTES count as delivered; the others are also stored, and may arrive twice.
const KEEPALIVE_REQUEST_BYTES = 7000;
const TRUSTED_BYTES = 14_000;
const KEEPALIVE_BYTES = 63_000;

type Batch = [entries: Entry[], body: Uint8Array<ArrayBuffer>];

/** Entries in requests that have no answer yet, with the keepalive bytes in flight once theirs was. */
const inFlight = new Map<Entry, number>();
const requests = new Set<Promise<unknown>>();
let keepaliveBytes = 0;
let timer: ReturnType<typeof setTimeout> | undefined;
let draining: Promise<void> | undefined;
let delay = FIRST_DELAY_MS;
let failures = 0;
/** `performance.now()` before which the collector asked not to be called. */
let notBefore = 0;
let sent = 0;
let closed = false;
let closeAgain = false;
let lookInStorage = true;

export function schedule(): void {
  if (closed) {
    // The app's own pagehide handler has withdrawn a tool or ended a call.
    if (!closeAgain) queueMicrotask(() => attempt(close));
    closeAgain = true;
  } else if (!failures && !draining && document.hidden) {
    void drain(); // A hidden page's timers may never fire.
  } else {
    const full = !failures && queue.length >= FULL_BATCH;
    if (full && queue.length === FULL_BATCH) cancelTimer();
    timer ??= setTimeout(drain, full ? 0 : delay);
  }
}

function cancelTimer(): void {
  clearTimeout(timer);
  timer = undefined;
}

/** Encodes the first of `entries` together with as many like it as fit. */
function nextBatch(core: Core, entries: Entry[], limit: number): Batch | undefined {
  const first = entries[0]!;
  const alike = entries.filter((entry) => entry.resource === first.resource && entry.rewound === first.rewound);
  const sentAt = Date.now() + rewound() - first.rewound;
  const [body, count] =
    attempt(() => core.encode({ ...(parseJson(first.resource) as object), "toolwatch.sent_at": sentAt }, alike, limit)) ?? [];
  if (count) return [alike.slice(0, count), body!];
  drop([first], "rejected");
  return undefined;
}

function post([entries, body]: Batch, keepalive: boolean): Promise<unknown> {
  const held = keepalive ? body.length : 0;
  keepaliveBytes += held;
  for (const entry of entries) inFlight.set(entry, keepalive ? keepaliveBytes : Infinity);
  const url = config.endpoint.replace(/\/*(\/v1\/traces)?$/, "/v1/traces") + (config.key ? `?key=${encodeURIComponent(config.key)}` : "");

  const request: Promise<unknown> = (async () => {
    let response: Response | undefined;
    try {
      response = await (config.fetch ?? fetch)(url, {
        method: "POST",
        headers: { "content-type": "application/x-protobuf" },
        body,
        keepalive,
        credentials: "omit",
        referrerPolicy: "origin", // The default would send the page's query string to its own origin.
        signal: AbortSignal.timeout?.(REQUEST_TIMEOUT_MS),
      });
      await response.arrayBuffer(); // The allowance is returned only once the answer is read.
    } catch {
      // No answer is handled below, like a 503.
    }
    keepaliveBytes -= held;
    for (const entry of entries) inFlight.delete(entry);
    answered(entries, response);
  })().catch(() => {}).then(() => requests.delete(request));
  requests.add(request);
  return request;
}

function answered(entries: Entry[], response?: Response): void {
  const status = response?.status;
  debug("sent", entries.length, "records:", status ?? "no answer; check the endpoint, CORS and connect-src");
  if (!status || [429, 502, 503, 504].includes(status)) {
    failures++;
    const after = response?.headers.get("retry-after") ?? "";
    const wait = +after * 1000 || Date.parse(after) - Date.now();
    if (wait > 0) notBefore = performance.now() + Math.min(wait, MAX_RETRY_AFTER_MS);
  } else {
    failures = notBefore = 0;
    if (status < 300) {
      sent += entries.length;
      dequeue(entries);
    } else {
      drop(entries, "rejected");
      // Their count follows soon, unless it was only a count that was refused.
      if (entries.some(({ name }) => name !== "toolwatch.drops")) timer ??= setTimeout(drain, DELAY_MS);
    }
  }
}

/** One request at a time, until what was queued at the start has left or a request fails. */
function drain(): Promise<void> {
  return (draining ??= sendQueued()
    .catch(() => {})
    .then(() => {
      draining = undefined;
      if (closed) return;
      const stuck = failures > 0 || !getCore();
      attempt(() => save(stuck || document.hidden ? queue : []));
      if (!queue.length) return;
      if (stuck) cancelTimer();
      const backoff = Math.min(500 * 2 ** failures, MAX_BACKOFF_MS) * (0.75 + Math.random() / 2);
      if (stuck) timer = setTimeout(drain, Math.max(backoff, notBefore - performance.now()));
      else schedule();
    }));
}

async function sendQueued(): Promise<void> {
  await Promise.all(requests);
  cancelTimer();
  if (!hasConsent() || closed) return;
  delay = DELAY_MS;
  if (lookInStorage) {
    lookInStorage = false;
    const wait = adoptStored();
    if (wait < Infinity) setTimeout(reopen, wait);
  }
  const core = await awaitCore();
  dropExpired();
  queueDropCounts();
  const wanted = new Set(queue);
  for (let rest; core && !closed && (rest = queue.filter((entry) => wanted.has(entry) && !inFlight.has(entry))).length; ) {
    const batch = nextBatch(core, rest, BATCH_BYTES);
    if (!batch) continue;
    // After a failure, do without keepalive: a full allowance may have been the cause.
    await post(batch, !failures && batch[1].length <= KEEPALIVE_REQUEST_BYTES);
    if (failures) return;
  }
}

export async function flush(): Promise<FlushResult> {
  const before = sent;
  let limit: ReturnType<typeof setTimeout> | undefined;
  const tryAll = async () => {
    await draining;
    await drain();
    if (!failures && hasDropCounts() && sent > before) await drain();
  };
  await Promise.race([tryAll(), new Promise((done) => (limit = setTimeout(done, FLUSH_TIMEOUT_MS)))]);
  clearTimeout(limit);
  return { sent: sent - before, pending: queue.length + waitingJobs() };
}

const isTrusted = (entry: Entry) => inFlight.get(entry)! <= TRUSTED_BYTES;

/** Encodes and sends with no await, since the page may have no next task. */
function sendLast(entries: Entry[], room = KEEPALIVE_BYTES): void {
  const core = entries.length && performance.now() >= notBefore && getCore();
  let rest = byImportance(entries.filter((entry) => (inFlight.get(entry) ?? Infinity) === Infinity));
  while (core && rest.length) {
    const batch = nextBatch(core, rest, KEEPALIVE_REQUEST_BYTES);
    const taken = batch?.[0] ?? [rest[0]];
    rest = rest.filter((entry) => !taken.includes(entry));
    if (batch && keepaliveBytes + batch[1].length <= room) void post(batch, true);
    else if (taken.length > 1) return;
  }
}

/** The page is hidden, and may be killed without another event. */
export function hide(): void {
  if (closed || !hasConsent()) return;
  if (!failures) sendLast(queue);
  save(queue.filter((entry) => !isTrusted(entry)));
  if (!failures) void drain();
}

/** The page is closing or freezing: send what can be sent, store the rest, and count what neither took. */
export function close(): void {
  closed = true;
  closeAgain = false;
  cancelTimer();
  if (!hasConsent()) return;
  countDrop("core_unavailable", forgetWaitingJobs());
  queueDropCounts(true);
  const reachable = !failures && navigator.onLine;
  // Some room is kept for the count of what is lost.
  const sendMost = (entries: Entry[]) => sendLast(entries, KEEPALIVE_BYTES - 1000);
  if (reachable) sendMost(queue);
  const doubtful = () => queue.filter((entry) => !isTrusted(entry));
  const unsaved = save(doubtful());
  if (unsaved.length) {
    sendMost(unsaved);
    const lost = unsaved.filter((entry) => (inFlight.get(entry) ?? Infinity) === Infinity);
    const known = new Set(queue);
    drop(lost, "page_closed");
    queueDropCounts(true);
    const counts = queue.filter((entry) => !known.has(entry));
    if (save(doubtful()).some((entry) => counts.includes(entry))) sendLast(counts);
  }
  handOver();
  dequeue(queue.filter((entry) => !isTrusted(entry) && !unsaved.includes(entry)));
}

/** The page has started, woken or come online, or consent has been given. */
export function reopen(): void {
  closed = false;
  lookInStorage = true;
  cancelTimer();
  timer = setTimeout(drain, Math.max(FIRST_DELAY_MS, notBefore - performance.now()));
}
