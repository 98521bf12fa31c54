// Decides when the queue is sent.

import { hasConsent } from "../config.js";
import { awaitCore, forgetWaitingJobs, waitingJobs } from "../core/loader.js";
import { atMost, setTimer, type CancelTimer } from "../timers.js";
import type { FlushResult } from "../types.js";
import { attempt, outsideZone } from "../util.js";
import { adoptStored, save } from "./backlog.js";
import { uptime } from "./clock.js";
import { leaveQueue } from "./closing.js";
import { countDrop, dropExpired, hasDropCounts, isCount, queue, queueDropCounts } from "./queue.js";
import { allAnswered, link, sendLast, sendNext } from "./requests.js";

/** The first batch leaves early, so that a dead collector is known of before the page closes. */
const FIRST_DELAY_MS = 100;
const DELAY_MS = 900;
const FULL_BATCH = 256;
const MAX_BACKOFF_MS = 30_000;
const FLUSH_TIMEOUT_MS = 5000;

let page: "open" | "frozen" | "closed" = "open";
let cancelTimer: CancelTimer | undefined;
let draining: Promise<void> | undefined;
let willCloseAgain = false;
let lookInStorage = true;

/** Sees to it that what has just been queued will leave. */
export const schedule = (): void => {
  if (page !== "open") {
    closeAgain(); // The app's own pagehide handler has withdrawn a tool or ended a call.
  } else if (!link.failures && !draining && document.hidden) {
    void drain(); // A hidden page's timers may never fire.
  } else {
    const full = !link.failures && queue.length >= FULL_BATCH;
    if (!cancelTimer || (full && queue.length === FULL_BATCH)) drainIn(full ? 0 : DELAY_MS);
  }
};

const closeAgain = (): void => {
  if (willCloseAgain) return;
  willCloseAgain = true;
  outsideZone(() => queueMicrotask(() => attempt(close, page === "frozen")));
};

const stopTimer = (): void => {
  cancelTimer?.();
  cancelTimer = undefined;
};

const drainIn = (ms: number): void => {
  stopTimer();
  cancelTimer = setTimer(drain, ms);
};

/** Sends what is queued, unless that is under way. With `insist` it does not wait out a `Retry-After`. */
const drain = (insist = false): Promise<void> => {
  stopTimer();
  draining ??= outsideZone(() =>
    sendQueued(insist)
      .catch(() => link.failures++)
      .then(afterDrain),
  );
  return draining;
};

/** One request at a time, until what was queued at the start has left or a request fails. */
const sendQueued = async (insist: boolean): Promise<void> => {
  await allAnswered();
  if (!hasConsent() || page !== "open" || (!insist && uptime() < link.notBefore)) return;
  if (lookInStorage) {
    lookInStorage = false;
    const wait = adoptStored();
    if (wait < Infinity) setTimer(() => page === "open" && reopen(), wait);
  }
  const core = await awaitCore();
  if (!core) link.failures++;
  dropExpired();
  // New counts wait for earlier ones to leave, or they would pile up offline.
  if (!queue.some(isCount)) queueDropCounts();

  let rest = [...queue];
  while (core && page === "open") {
    rest = rest.filter((entry) => !entry.dequeued && !entry.inFlight);
    if (!rest.length) return;
    await sendNext(core, rest);
    if (link.failures) return;
  }
};

const afterDrain = (): void => {
  draining = undefined;
  if (page !== "open") return;
  save(link.failures || document.hidden ? queue : []);
  if (!queue.length && (!hasDropCounts() || link.refusesCounts)) return;
  if (!link.failures) return schedule();
  const backoff = Math.min(500 * 2 ** link.failures, MAX_BACKOFF_MS) * (0.75 + Math.random() / 2);
  drainIn(Math.max(backoff, link.notBefore - uptime()));
};

export const flush = async (): Promise<FlushResult> => {
  const before = link.delivered;
  const tryAll = async () => {
    await draining;
    await drain(true);
    if (!link.failures && hasDropCounts() && link.delivered > before) await drain();
  };
  await atMost(FLUSH_TIMEOUT_MS, tryAll());
  return { sent: link.delivered - before, pending: queue.length + waitingJobs() };
};

/** The page is hidden, and may be killed without another event. */
export const hide = (): void => {
  if (page !== "open" || !hasConsent()) return;
  queueDropCounts();
  if (!link.failures && navigator.onLine) sendLast(queue);
  save(queue);
  if (!link.failures) void drain();
};

/** The page is closing, or freezing if it `mayWake`. */
export const close = (mayWake = false): void => {
  page = mayWake ? "frozen" : "closed";
  willCloseAgain = false;
  stopTimer();
  if (!hasConsent()) return;
  if (!mayWake) countDrop("core_unavailable", forgetWaitingJobs());
  leaveQueue(mayWake);
};

/** The page has started, woken or come online, or consent has been given. */
export const reopen = (): void => {
  page = "open";
  lookInStorage = true;
  drainIn(FIRST_DELAY_MS);
};
