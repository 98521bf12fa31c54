// The page's uncaught errors, as events of the calls that were running. A page cannot tell who caused one.

import { config } from "../config.js";
import { pagePath } from "../path.js";
import { listen } from "../util.js";
import { elapsedOf } from "./call.js";
import { describeError } from "./errors.js";
import { activeCalls } from "./execute.js";

const MOST_FOR_A_CALL = 3;

const note = (error: unknown): void => {
  const calls = activeCalls().filter((call) => (call.pageErrors?.length ?? 0) < MOST_FOR_A_CALL);
  if (!calls.length || config.errorMessages === false) return;
  const attributes = { ...describeError(error), "error.type": undefined, "url.path": pagePath() };
  const said = JSON.stringify(attributes);
  for (const call of calls) {
    call.pageErrors ??= [];
    // React reports one crash twice, and a broken timer would fill every place.
    const isRepeat = call.pageErrors.some(([, , earlier]) => JSON.stringify(earlier) === said);
    if (!isRepeat) call.pageErrors.push([elapsedOf(call), "toolwatch.page_error", attributes]);
  }
};

export const watchPageErrors = (): void => {
  // An image that fails to load also fires `error`. Of another origin's script there is only a message.
  listen(window, "error", (event) => event instanceof ErrorEvent && note(event.error ?? event.message));
  listen(window, "unhandledrejection", (event: PromiseRejectionEvent) => note(event.reason));
};
