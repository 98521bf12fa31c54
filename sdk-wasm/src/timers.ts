// The SDK's one way to wait. Its timers run outside the app's zone, and the page cannot clear them.

import { attempt, outsideZone } from "./util.js";

export type CancelTimer = () => void;

/** Runs `work` after `ms`, and swallows what it throws. */
export const setTimer = (work: () => unknown, ms = 0): CancelTimer =>
  outsideZone(() => {
    const run = () => void attempt(work);
    const wait = ms > 0 ? Math.ceil(ms) : 0;
    // Safari has this from version 16.
    if (!AbortSignal.timeout) {
      const id = setTimeout(run, wait);
      return () => clearTimeout(id);
    }
    // Some pages clear every timer id, as on a change of route. A signal has none.
    const signal = AbortSignal.timeout(wait);
    signal.addEventListener("abort", run);
    return () => signal.removeEventListener("abort", run);
  });

/** Waits for `work`, but no longer than `ms`. */
export const atMost = (ms: number, work: Promise<unknown>): Promise<void> =>
  new Promise((done) => {
    const cancel = setTimer(done, ms);
    void work.then(cancel).then(done);
  });
