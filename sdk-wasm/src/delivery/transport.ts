// Makes one request, and says what its answer means for the records in it.

import { config, debug, warn } from "../config.js";
import { attempt, outsideZone } from "../util.js";

export interface Answer {
  /** `refused` means that no retry can mend it. */
  result: "delivered" | "retry" | "too_large" | "refused";
  /** How long the server asked not to be called. */
  waitMs?: number;
}

const TIMEOUT_MS = 15_000;
/** These judge the request itself. Any other status may come from a gateway whose backend is away, as a 404 does during a deploy. */
const REFUSALS = [400, 401, 403, 410, 414, 415, 422, 431];

const tracesUrl = (): string => config.endpoint.replace(/\/*(\/v1\/traces\/*)?$/, "/v1/traces");

const header = (response: Response, name: string): string => attempt(() => response.headers.get(name)) ?? "";

/**
 * Whether a 2xx came from something that is no OTLP backend. Real ones answer with protobuf, JSON,
 * plain text or nothing, often under the wrong content type, so only clear signs count.
 */
const isStranger = (response: Response, text: string): boolean => {
  const type = header(response, "content-type");
  if (type.includes("protobuf")) return false;
  if (/^\s*<[a-z!?]/i.test(text) || (type.includes("html") && /<[a-z!]/i.test(text))) return true;
  // Most redirects turn the request into a GET, and lead to a login.
  return response.redirected && !/^\s*(\{\s*(\}|"partialSuccess")|$)/.test(text);
};

const warnNoCollector = (answer: string): void =>
  warn(`nothing is delivered: ${tracesUrl()} answered with ${answer}, as no collector would. Set data-endpoint or endpoint to the collector's address`);

const judge = (response: Response, text: string): Answer => {
  const { status } = response;
  if (status >= 200 && status < 300) {
    if (!isStranger(response, text)) return { result: "delivered" };
    warnNoCollector(response.redirected ? "a redirect to a page" : "an HTML page");
    return { result: "retry" };
  }
  if (status === 413) return { result: "too_large" };
  if (REFUSALS.includes(status)) {
    const hint = status === 401 || status === 403 ? ". Check the key, and that the app's origins include this page's" : "";
    warn(`records are dropped: ${tracesUrl()} refused them with ${status}${hint}`);
    return { result: "refused" };
  }
  if (status === 404 || status === 405) warnNoCollector(`${status}`);
  const retryAfter = header(response, "retry-after");
  return { result: "retry", waitMs: Number(retryAfter) * 1000 || Date.parse(retryAfter) - Date.now() };
};

const request = (body: BodyInit, keepalive: boolean): Promise<Response> => {
  const query = config.key ? `?key=${encodeURIComponent(config.key)}` : "";
  return (config.fetch ?? fetch)(tracesUrl() + query, {
    method: "POST",
    headers: { "content-type": "application/x-protobuf" },
    body,
    credentials: "omit",
    referrerPolicy: "origin", // The default would send the page's query string to its own origin.
    keepalive,
    signal: AbortSignal.timeout?.(TIMEOUT_MS),
  });
};

/** Never rejects. The request starts before this returns, as a closing page needs. */
export const send = async (body: BodyInit, keepalive: boolean, records: number): Promise<Answer> => {
  try {
    const response = await outsideZone(() => request(body, keepalive));
    // The keepalive allowance is returned only once the answer is read. The `fetch` option may give no body.
    const text = (await response.text?.()) ?? "";
    debug("sent", records, "records:", response.status);
    return judge(response, text);
  } catch {
    debug("sent", records, "records: no answer; check the endpoint, CORS and connect-src");
    return { result: "retry" };
  }
};
