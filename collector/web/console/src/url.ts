// The URL is the console's only state.

export type Query = Record<string, string | null | undefined>;

/** The filters that follow a link from page to page. */
const SHARED = ["app", "environment", "release", "device", "since", "until"];

export function param(name: string): string {
  return new URLSearchParams(location.search).get(name) ?? "";
}

export function params(names: string[]): Query {
  return Object.fromEntries(names.map((name) => [name, param(name)]));
}

export function shared(): Query {
  return params(SHARED);
}

export function search(query: Query): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `?${new URLSearchParams(given).toString()}` : "";
}

/** Another page, under the same filters. */
export function href(path: string, query: Query = {}): string {
  return path + search({ ...shared(), ...query });
}

/** This page from its start, with some parameters changed. */
export function here(changes: Query): string {
  const current = Object.fromEntries(new URLSearchParams(location.search));
  return location.pathname + search({ ...current, cursor: "", ...changes });
}
