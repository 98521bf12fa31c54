import type { Outcome } from "../types.js";

/** What the shell saw of a call. `core/src/outcome.rs` describes each bit and draws the conclusion. */
export const enum Fact {
  Stale = 1,
  TimedOut = 1 << 1,
  Aborted = 1 << 2,
  Cancelled = 1 << 3,
  Unregistered = 1 << 4,
  AbortError = 1 << 5,
  PageClosed = 1 << 6,
  JustWoke = 1 << 7,
  Invalid = 1 << 8,
  ValidationFailed = 1 << 9,
  Threw = 1 << 10,
  ErrorShaped = 1 << 11,
  NextAction = 1 << 12,
  IsError = 1 << 13,
  Expected = 1 << 14,
}

/** In the order of the core's enums. */
export const OUTCOMES: readonly Outcome[] = [
  "stale",
  "deadline_missed",
  "cancelled",
  "abandoned",
  "invalid_input",
  "thrown",
  "handled",
  "returned_error",
  "ok",
];
