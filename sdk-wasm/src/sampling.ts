// Decides which successes are sent.
//
// A visit draws one number, and keeps a tool's `ok` calls if that is below the tool's sample rate.
// So it keeps them all or none, and a visit below the least rate loses no call of any tool.

import type { Attributes } from "./types.js";

/** The collector caps a weight at 1,000. */
const LEAST_POSITIVE_RATE = 0.001;

let leastRate = 1;

const bounded = (rate = 1): number => (rate > 0 ? Math.max(rate, LEAST_POSITIVE_RATE) : 0);

/** The session's id is random and outlasts the page, so it serves as the draw. */
const isKept = (session: string, rate: number): boolean => parseInt(session.slice(0, 8), 16) / 2 ** 32 < rate;

/** Takes each rate that the app sets, whether or not its tool is ever called. */
export const noteSampleRate = (rate?: number): void => {
  leastRate = Math.min(leastRate, bounded(rate));
};

export const leastSampleRate = (): number => leastRate;

/** What every record says of its visit. The weight is how many visits it stands for, or 0 if it may lack calls. */
export const visitAttributes = (session: string): Attributes => {
  const weight = isKept(session, leastRate) ? 1 / leastRate : 0;
  return { "session.id": session, "toolwatch.visit_weight": leastRate < 1 ? weight : undefined };
};

/** Whether to send a call. Those that failed validation are always sent, since an alert counts them. */
export const sample = (attributes: Attributes, wanted?: number): boolean => {
  const rate = bounded(wanted);
  if (rate === 1) return true;
  // A failure says it too: alone, it would make its tool look as if it always failed.
  attributes["toolwatch.sample_rate"] = rate;
  if (attributes["toolwatch.outcome"] !== "ok" || attributes["toolwatch.validation"] === "failed") return true;
  attributes["toolwatch.sample_weight"] = 1 / rate;
  return isKept(attributes["session.id"] as string, rate);
};
