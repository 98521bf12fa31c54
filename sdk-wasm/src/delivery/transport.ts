// Makes a request, from the page or from a worker. `fetch` costs the main thread several times what
// a message does, so a page that keeps sending hands its requests over.

import { config } from "../config.js";
import { atMost } from "../util.js";

/** It has no status if there was no answer. */
export type Answer = [status?: number, retryAfter?: string | null];

const TIMEOUT_MS = 15_000;
/** Starting a worker costs the main thread about what it saves on this many requests, so it waits for as many. */
const PAGE_REQUESTS = 4;

/** As text, since a function's source may name helpers that the app's bundler added. Its first message says that it runs. */
const WORKER_SOURCE = `postMessage(0);onmessage=e=>fetch(...e.data).then(e=>[e.status,e.headers.get("retry-after")],()=>[]).then(postMessage)`;

let sourceUrl: string | undefined;
/** Set only while one runs. Where a CSP refuses it, that is never. */
let worker: Worker | undefined;
let accepted = 0;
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

/** Takes one request at a time. */
export const sendFromWorker = async (body: BodyInit): Promise<Answer> => {
  let answer: Answer = [];
  const replied = new Promise((done) => {
    worker!.onmessage = ({ data }) => done((answer = data));
  });
  worker!.postMessage([address, requestOf(body)]);
  await atMost(TIMEOUT_MS, replied);
  // The app may have wrapped `fetch` to add a credential, so the page takes the requests back and tries this one again.
  if (answer[0] && answer[0] !== 401 && answer[0] !== 403) return answer;
  worker!.terminate();
  worker = undefined;
  accepted = 0;
  return [];
};

export const sendFromPage = async (body: BodyInit, keepalive: boolean): Promise<Answer> => {
  const url = config.endpoint.replace(/\/*(\/v1\/traces)?$/, "/v1/traces") + (config.key ? `?key=${encodeURIComponent(config.key)}` : "");
  let response: Response | undefined;
  try {
    response = await (config.fetch ?? fetch)(url, { ...requestOf(body), keepalive, signal: AbortSignal.timeout?.(TIMEOUT_MS) });
    await response.arrayBuffer(); // The keepalive allowance is returned only once the answer is read.
    address = new URL(url, document.baseURI).href;
    // An answer from elsewhere may be the work of a stand-in for `fetch`, which a worker would pass by.
    if (response.ok && response.url === address && ++accepted === PAGE_REQUESTS) startWorker();
  } catch {
    // No answer, or no worker.
  }
  return [response?.status, response?.headers?.get("retry-after")];
};
