// Follows calls to their end.
//
// - The first event to end a call decides its outcome, and it has exactly one span.
// - A call that missed its deadline and then settles adds a late result.
// - Calls share the timer for their deadlines, so that one which ends in time wakes the page no more.

import { Fact } from "../core/facts.js";
import { getCore } from "../core/loader.js";
import { uptime } from "../delivery/clock.js";
import { serialize } from "../delivery/queue.js";
import * as storage from "../delivery/storage.js";
import { hex } from "../ids.js";
import { setTimer } from "../timers.js";
import { attempt, isObject, outsideZone } from "../util.js";
import { elapsedOf, type ActiveCall } from "./call.js";
import { readEnding } from "./result.js";
import { reportCall, reportLate, provisionalSpan } from "./spans.js";
import { isGone } from "./tool.js";

/** Browsers evict a page from the back/forward cache within about this time. */
const LONGEST_FREEZE_MS = 600_000;

/** The calls that have returned a promise and have not ended. */
export const running = new Set<ActiveCall>();
const byKey = new WeakMap<object, ActiveCall>();
/** The `uptime()` at which a timer will look at the deadlines. */
let nextCheck = Infinity;

export const remember = (call: ActiveCall, keys: unknown[]): void => {
  for (const key of keys) if (isObject(key)) byKey.set(key, call);
};

/** Finds a call by its input, its signal, or a key that was remembered for it. */
export const runningWith = (key: unknown): ActiveCall | undefined => byKey.get(key as object);

/** Starts watching for the deadline, the host's abort and the page's end. */
export const wait = (call: ActiveCall): void => {
  const { signal } = call;
  running.add(call);
  remember(call, [call.input, signal]);
  watchDeadline(call);
  if (signal?.aborted) endAborted();
  else if (signal) outsideZone(() => signal.addEventListener?.("abort", endAborted));
};

/** One listener for all signals. It holds no call and is added to each only once, so it need not be removed. */
const endAborted = (): void => {
  for (const call of running) if (attempt(() => call.signal?.aborted)) end(call, Fact.Aborted);
};

const watchDeadline = ({ started, deadline }: ActiveCall): void => {
  if (!deadline || started + deadline >= nextCheck) return;
  nextCheck = started + deadline;
  setTimer(checkDeadlines, nextCheck - uptime());
};

const checkDeadlines = (): void => {
  nextCheck = Infinity;
  for (const call of running) if (!call.asleep) checkDeadline(call, Fact.TimedOut);
};

/** If the deadline has passed, ends the call because of `overdue`. */
const checkDeadline = (call: ActiveCall, overdue: Fact): void => {
  if (call.deadline && elapsedOf(call) >= call.deadline) end(call, overdue);
  else watchDeadline(call);
};

/** Settles the call with `result`, and returns what the caller should get in its place. */
export const follow = (call: ActiveCall, result: unknown): unknown => {
  // A thenable that is no promise may do its work on each `then`, so it is asked only once.
  const promise = result instanceof Promise ? result : Promise.resolve(result);
  promise.then((value) => attempt(settle, call, value), (error) => attempt(settle, call, error, true));
  return promise;
};

/**
 * Takes what the tool gave or `threw`, now or else `after` so many milliseconds of the call.
 * It reads the page's objects, so run it through `attempt`.
 */
export const settle = (call: ActiveCall, value?: unknown, threw?: boolean, after?: number): void => {
  wake(call);
  const elapsed = after ?? elapsedOf(call);
  // Those of a call that has ended are in its span already.
  const attributes = call.ended ? {} : call.attributes;
  const seen = readEnding(call, attributes, value, threw);
  const facts = call.facts | seen | (isGone(call.tool) ? Fact.Unregistered : 0);
  // The tool's own abort listener may have run before ours.
  finish(call, facts | (call.signal?.aborted ? Fact.Aborted : 0), elapsed);
  // Without the core the outcome is not known yet, but only a call near its deadline can have missed.
  if (call.missed ?? (call.deadline && elapsed > call.deadline * 0.9)) reportLate(call, facts, elapsed);
};

/** Ends the call because of `event`, unless it has ended already. */
export const end = (call: ActiveCall, event: Fact): void => {
  attempt(() => {
    wake(call);
    finish(call, call.facts | event, elapsedOf(call));
  });
};

const finish = (call: ActiveCall, facts: number, elapsed: number): void => {
  if (call.ended) return;
  stop(call);
  reportCall(call, facts, elapsed);
};

const stop = (call: ActiveCall): void => {
  call.ended = true;
  running.delete(call);
};

/**
 * A frozen page may wake in time, wake too late or never wake, and it cannot send. So the call is
 * left in storage as abandoned, for any page to send once the deadline has passed.
 */
export const freeze = (call: ActiveCall): void => {
  if (call.asleep) return;
  const elapsed = elapsedOf(call);
  const left = call.deadline ? call.deadline - elapsed : LONGEST_FREEZE_MS;
  const core = getCore();
  if (left <= 0 || !core) return end(call, Fact.PageClosed);
  call.attributes["toolwatch.frozen"] = true;
  call.asleep = [Date.now(), elapsed];
  const entry = provisionalSpan(call, core, call.facts | Fact.PageClosed, elapsed);
  if (entry) entry.due = Date.now() + Math.min(left, LONGEST_FREEZE_MS);
  call.leftInStorage = !!entry && storage.store(hex(call.ids), `[${serialize(entry)}]`);
};

export const wake = (call: ActiveCall): void => {
  if (!call.asleep) return;
  const [wall, elapsed] = call.asleep;
  call.asleep = undefined;
  call.started -= Math.max(0, Date.now() - wall - (elapsedOf(call) - elapsed));
  if (call.leftInStorage && !isObject(storage.read(hex(call.ids)))) return stop(call); // Another page has sent it.
  storage.remove(hex(call.ids));
  nextCheck = Infinity; // The frozen page may have held the timer back.
  checkDeadline(call, Fact.JustWoke);
};
