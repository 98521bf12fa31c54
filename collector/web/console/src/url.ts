// The URL is the console's only state.

export type Query = Record<string, string | null | undefined>;

/** The filters that follow a link from page to page, beside the range. */
export const SHARED = ["app", "environment", "release", "device", "client", "language", "user"];

/** The path under which a proxy serves the console, with no slash at its end. */
export const ROOT = new URL("..", document.querySelector("script")?.src).pathname.slice(0, -1);
/** This page's name, such as `/calls`. */
export const PAGE = (`${location.pathname}/`.startsWith(`${ROOT}/`) ? location.pathname.slice(ROOT.length) : location.pathname) || "/";

export function param(name: string): string {
  return new URLSearchParams(location.search).get(name) ?? "";
}

export function params(names: string[]): Query {
  return Object.fromEntries(names.map((name) => [name, param(name)]));
}

const [since = param("since"), until = param("until"), now] = document.querySelector<HTMLMetaElement>("meta[name=range]")?.content.match(/\S+/g) ?? [];
/** The page's range as two times, fixed by the collector as it served the page. */
export const RANGE = { since, until };
/** When that was. */
export const NOW = now ?? new Date().toISOString();

/** The length of the range, if the reader chose one that ends in the present. A link that pins it hands this on as `last`. */
const last = param("last") || (param("until") || /^\d{4}-/.test(param("since")) ? "" : param("since") || "24h");

/** The filters and the range as the reader chose them, so that "the last hour" moves on. */
export function shared(): Query {
  return { ...params(SHARED), ...(last ? { since: last === "24h" ? "" : last } : params(["since", "until"])) };
}

/** For a link that must show what this page shows, whenever it is opened. */
export const PINNED: Query = { ...RANGE, last };

export function search(query: Query): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `?${new URLSearchParams(given).toString()}` : "";
}

/** Another page, under the same filters. */
export function href(page: string, query: Query = {}): string {
  return ROOT + page + search({ ...shared(), ...query });
}

/** The calls of this page's range and filters that `query` selects. */
export function callsHref(query: Query): string {
  return href("/calls", { ...PINNED, ...query });
}

/** This page from its start, with some parameters changed. */
export function here(changes: Query): string {
  const current = Object.fromEntries(new URLSearchParams(location.search));
  return ROOT + PAGE + search({ ...current, cursor: "", ...changes });
}

/** Changes the address for something that the page has already shown. */
export function remember(changes: Query): void {
  history.replaceState(null, "", here(changes));
}

export const runbookHref = (rule: string): string => `${ROOT}/runbooks#${encodeURIComponent(rule)}`;
