// The collector's API. Its types are generated from the OpenAPI document, so a route's name gives its answer's type.
import type { Call, DeviceSummary, Failure, Outcome, paths } from "./generated/openapi";
import { params, type Query, RANGE, ROOT, search, SHARED } from "./url";

export type * from "./generated/openapi";
export type Attributes = Call["attributes"];
/** The figures that a tool, and each part of its traffic, have in common. */
export type Summary = Omit<DeviceSummary, "device">;

/** In the order in which charts stack them. */
export const OUTCOMES = [
  "thrown",
  "returned_error",
  "deadline_missed",
  "invalid_input",
  "stale",
  "handled",
  "cancelled",
  "abandoned",
  "ok",
] as const satisfies Outcome[];

type Route<Path = keyof paths> = Path extends `/api/v1/${infer Name}` ? Name : never;
type Answer<R extends Route> = paths[`/api/v1/${R}`] extends { get: { responses: { 200: { content: { "application/json": infer T } } } } } ? T : never;

/** A request that the collector refused or could not answer. The status is 0 where it was not reached. */
export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** A `{name}` in the route is filled from `query`, and the rest of `query` is the query string. */
export async function get<R extends Route>(route: R, query: Query = {}): Promise<Answer<R>> {
  const path = route.replaceAll(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(query[name] ?? ""));
  const rest = Object.fromEntries(Object.entries(query).filter(([name]) => !route.includes(`{${name}}`)));
  return (await (await request(path + search(rest))).json()) as Answer<R>;
}

/** Changes something. */
export function send(method: "POST" | "PUT" | "DELETE", path: string, body?: object): Promise<unknown> {
  return request(path, { method, headers: { "content-type": "application/json" }, body: body ? JSON.stringify(body) : null });
}

/** An answer as Markdown. */
export async function markdown(path: string): Promise<string> {
  return (await request(path, { headers: { accept: "text/markdown" } })).text();
}

async function request(path: string, options?: RequestInit): Promise<Response> {
  // From the origin, since a page opened as user:token@host may not fetch relative URLs.
  const response = await fetch(`${location.origin}${ROOT}/api/v1/${path}`, options).catch(() => {
    throw new ApiError(0, "The collector does not answer. It may have stopped.");
  });
  if (response.ok) return response;
  const body = (await response.json().catch(() => ({}))) as Partial<Failure>;
  throw new ApiError(response.status, body.error ?? `The collector answered ${String(response.status)} ${response.statusText}`);
}

/** Asks about the traffic that the page's filters select. */
export function scoped<R extends Route>(route: R, query: Query = {}): Promise<Answer<R>> {
  return get(route, { ...params(SHARED), ...RANGE, ...query });
}

/** The apps, asked for once a page. */
export const knownApps = get("apps").catch(() => undefined);
