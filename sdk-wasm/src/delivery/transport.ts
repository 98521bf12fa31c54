// Makes a request, from the page or from a worker. `fetch` costs the main thread several times what
// a message does, so a page that keeps sending hands its requests over.

import { config } from "../config.js";
import { atMost } from "../util.js";

/** It has no status if there was no answer. */
export type Answer = [status?: number, retryAfter?: string | null];

const TIMEOUT_MS = 15_000;
/** Starting a worker costs the main thread about what it saves on this many requests, so it waits for as many. */
const PAGE_REQUESTS = 4;
/** What stopped one worker will often stop the next. */
const PAGE_REQUESTS_AFTER_FAILURE = 50;

/**
 * As text, since a function's source may name helpers that the app's bundler added. Its first message says that it runs.
 * It reads each answer, or the browser would report the request as aborted and could hold its body for ever.
 */
const WORKER_SOURCE = `postMessage(0);onmessage=e=>fetch(...e.data).then(async e=>(await e.arrayBuffer(),[e.status,e.headers.get("retry-after")])).catch(()=>[]).then(postMessage)`;

let sourceUrl: string | undefined;
/** Set only while one runs. Where a CSP refuses it, that is never. */
let worker: Worker | undefined;
let untilWorker = PAGE_REQUESTS;
/** Absolute, since the worker has no base to resolve it against. */
let address: string;

const startWorker = (): void => {
  // A CSP that refuses wasm seldom allows a worker.
  if (config.fetch || (config.worker ?? config.wasm) === false) return;
  const starting = new Worker((sourceUrl ??= URL.createObjectURL(new Blob([WORKER_SOURCE]))));
  starting.onmessage = () => (worker = starting);
};

/** A worker's request ends with the page, and a hidden page may end at any time. */
export const canUseWorker = (): boolean => !!worker && !document.hidden;

const requestOf = (body: BodyInit): RequestInit => ({
  method: "POST",
  headers: { "content-type": "application/x-protobuf" },
  body,
  credentials: "omit",
  referrerPolicy: "origin", // The default would send the page's query string to its own origin.
});

/**
 * Takes one request at a time. The app may have wrapped `fetch` to add a credential, so a failure here proves nothing:
 * it ends the worker and gives no answer, for the page to try at once. Only a `Retry-After` is passed on.
 */
export const sendFromWorker = async (body: BodyInit): Promise<Answer | undefined> => {
  let answer: Answer = [];
  const replied = new Promise((done) => {
    worker!.onmessage = ({ data }) => done((answer = data));
  });
  // A redirect may lead to a login page, whose 200 would pass for the collector's.
  worker!.postMessage([address, { ...requestOf(body), redirect: "error" }]);
  await atMost(TIMEOUT_MS, replied);
  if (answer[0]! < 300) return answer;
  worker!.terminate();
  worker = undefined;
  untilWorker = PAGE_REQUESTS_AFTER_FAILURE;
  return answer[1] ? answer : undefined;
};

export const sendFromPage = async (body: BodyInit, keepalive: boolean): Promise<Answer> => {
  const url = config.endpoint.replace(/\/*(\/v1\/traces)?$/, "/v1/traces") + (config.key ? `?key=${encodeURIComponent(config.key)}` : "");
  let response: Response | undefined;
  try {
    response = await (config.fetch ?? fetch)(url, { ...requestOf(body), keepalive, signal: AbortSignal.timeout?.(TIMEOUT_MS) });
    await response.arrayBuffer(); // The keepalive allowance is returned only once the answer is read.
    address = new URL(url, document.baseURI).href;
    // An answer from elsewhere may be the work of a stand-in for `fetch`, which a worker would pass by.
    if (response.ok && response.url === address && !--untilWorker) startWorker();
  } catch {
    // No answer, or no worker.
  }
  return [response?.status, response?.headers?.get?.("retry-after")];
};
