// Follows calls to their end.
//
// - The first event to end a call decides its outcome, and it has exactly one span.
// - A call that missed its deadline and then settles adds a late result.
// - To *file* a waiting call is to give it a timer and its entries in `running` and `byKey`. That
//   costs more than the rest of the call, and most settle with no use for it. So the newest is filed
//   only when another begins, `callOf` looks for one, the page changes state or a deadline comes.

import { Fact } from "../core/facts.js";
import { getCore } from "../core/loader.js";
import { uptime } from "../delivery/clock.js";
import { serialize } from "../delivery/queue.js";
import { admit } from "../delivery/record.js";
import * as storage from "../delivery/storage.js";
import { hex } from "../ids.js";
import { attempt, isObject } from "../util.js";
import { elapsedOf, type ActiveCall } from "./call.js";
import { readResult, readThrow } from "./result.js";
import { reportCall, reportLate, spanOf } from "./spans.js";
import { isGone } from "./tool.js";

/** Browsers evict a page from the back/forward cache within about this time. */
const LONGEST_FREEZE_MS = 600_000;

/** The filed calls that have not ended. */
const running = new Set<ActiveCall>();
const byKey = new WeakMap<object, ActiveCall>();
let unfiled: ActiveCall | undefined;
/** The `uptime()` by which a timer will have filed it. Calls share that timer, and none clears it. */
let filedBy = Infinity;

export const remember = (call: ActiveCall, keys: unknown[]): void => {
  for (const key of keys) if (isObject(key)) byKey.set(key, call);
};

const file = (next?: ActiveCall): void => {
  const call = unfiled;
  unfiled = next;
  if (!call) return;
  remember(call, [call._input, call._signal]);
  if (call._ended) return;
  running.add(call);
  attempt(arm, call, Fact.TimedOut);
};

/** Also stops relying on the shared timer, which a frozen page may hold back. */
export const allRunning = (): Set<ActiveCall> => {
  filedBy = Infinity;
  file();
  return running;
};

/** Finds a waiting call by its input, its signal, or a key that was remembered for it. */
export const runningWith = (key: unknown): ActiveCall | undefined => (file(), byKey.get(key as object));

/** Starts watching for the deadline, the host's abort and the page's end. */
export const wait = (call: ActiveCall): void => {
  file(call);
  const due = call._started + call._deadline;
  if (call._deadline && due < filedBy) {
    setTimeout(allRunning, due - uptime());
    filedBy = due;
  }
  if (call._signal?.aborted) endAborted();
  else call._signal?.addEventListener?.("abort", endAborted);
};

/** One listener for all signals. It holds no call and is added to each only once, so it need not be removed. */
const endAborted = (): void => allRunning().forEach((call) => attempt(() => call._signal?.aborted) && end(call, Fact.Aborted));

/** Sets the deadline's timer, or if the deadline has passed ends the call because of `overdue`. */
const arm = (call: ActiveCall, overdue: Fact): void => {
  if (!call._deadline) return;
  const left = call._deadline - elapsedOf(call);
  if (left > 0) call._timer = setTimeout(() => end(call, Fact.TimedOut), Math.ceil(left));
  else end(call, overdue);
};

/** Settles the call with `result`, and returns what the caller should get in its place. */
export const follow = (call: ActiveCall, result: unknown): unknown => {
  // A thenable that is no promise may do its work on each `then`, so it is asked only once.
  const promise = result instanceof Promise ? result : Promise.resolve(result);
  promise.then((value) => attempt(settle, call, value), (error) => attempt(settle, call, error, true));
  return promise;
};

/** Takes what the tool gave or `threw`. It reads the page's objects, so run it through `attempt`. */
export const settle = (call: ActiveCall, value?: unknown, threw?: boolean): void => {
  wake(call);
  const elapsed = elapsedOf(call);
  const inner = call._inner;
  // Those of a call that has ended are in its span already.
  const attributes = call._ended ? {} : call._attributes;
  const seen =
    threw || inner?.[0]
      ? readThrow(attributes, threw ? value : inner![1], call.tool.signal?.reason)
      : readResult(attributes, value, call._input, call.options, inner);
  const facts = call._facts | seen | (isGone(call.tool) ? Fact.Unregistered : 0);
  // The tool's own abort listener may have run before ours.
  finish(call, facts | (call._signal?.aborted ? Fact.Aborted : 0), elapsed);
  if (call === unfiled) unfiled = undefined;
  // Without the core the outcome is not known yet, but only a call near its deadline can have missed.
  if (call._missed ?? (call._deadline && elapsed > call._deadline * 0.9)) reportLate(call, facts, elapsed);
};

/** Ends the call because of `event`, unless it has ended already. */
export const end = (call: ActiveCall, event: Fact): void => {
  attempt(() => {
    wake(call);
    finish(call, call._facts | event, Math.max(elapsedOf(call), event & Fact.TimedOut ? call._deadline : 0));
  });
};

const finish = (call: ActiveCall, facts: number, elapsed: number): void => {
  if (call._ended) return;
  stop(call);
  reportCall(call, facts, elapsed);
};

const stop = (call: ActiveCall): void => {
  call._ended = true;
  if (running.size) running.delete(call);
  if (call._timer) clearTimeout(call._timer);
};

/**
 * A frozen page may wake in time, wake too late or never wake, and it cannot send. So the call is
 * left in storage as abandoned, for any page to send once the deadline has passed.
 */
export const freeze = (call: ActiveCall): void => {
  if (call._asleep) return;
  const elapsed = elapsedOf(call);
  const left = call._deadline ? call._deadline - elapsed : LONGEST_FREEZE_MS;
  const core = getCore();
  if (left <= 0 || !core) return end(call, Fact.PageClosed);
  clearTimeout(call._timer);
  call._attributes["toolwatch.frozen"] = true;
  call._asleep = [Date.now(), elapsed];
  // This span is provisional, so it must not write on the call's own attributes.
  const entry = admit(spanOf(call, core, call._facts | Fact.PageClosed, elapsed, { ...call._attributes }));
  if (entry) entry.due = Date.now() + Math.min(left, LONGEST_FREEZE_MS);
  call._leftInStorage = !!entry && storage.store(hex(call._ids), `[${serialize(entry)}]`);
};

export const wake = (call: ActiveCall): void => {
  if (!call._asleep) return;
  const [wall, elapsed] = call._asleep;
  call._asleep = undefined;
  call._started -= Math.max(0, Date.now() - wall - (elapsedOf(call) - elapsed));
  if (call._leftInStorage && !isObject(storage.read(hex(call._ids)))) return stop(call); // Another page has sent it.
  storage.remove(hex(call._ids));
  arm(call, Fact.JustWoke);
};
