// Makes one request to the collector.

import { config } from "../config.js";

/** It has no status if there was no answer. */
export type Answer = [status?: number, retryAfter?: string | null];

const TIMEOUT_MS = 15_000;

export const send = async (body: BodyInit, keepalive: boolean): Promise<Answer> => {
  const url = config.endpoint.replace(/\/*(\/v1\/traces)?$/, "/v1/traces") + (config.key ? `?key=${encodeURIComponent(config.key)}` : "");
  let response: Response | undefined;
  try {
    response = await (config.fetch ?? fetch)(url, {
      method: "POST",
      headers: { "content-type": "application/x-protobuf" },
      body,
      credentials: "omit",
      referrerPolicy: "origin", // The default would send the page's query string to its own origin.
      keepalive,
      signal: AbortSignal.timeout?.(TIMEOUT_MS),
    });
    await response.arrayBuffer(); // The keepalive allowance is returned only once the answer is read.
  } catch {
    // No answer.
  }
  return [response?.status, response?.headers?.get?.("retry-after")];
};
