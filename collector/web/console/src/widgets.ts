// The pieces that pages are put together from.
import type { Attributes } from "./api";
import { type Child, h } from "./dom";
import { ago, count, moment, NONE, plural, words } from "./format";
import { callsHref, href, type Query } from "./url";

export interface Page {
  title: string;
  /** A line under the title. */
  about?: Child;
  body: Child;
  /** Leaves out the filter bar that the route would have. */
  bare?: boolean;
  /** Another page that takes this one's place, if an answer calls for it. */
  instead?: Promise<Page | false>;
  /** Runs once the page is in the document. */
  mounted?: () => void;
}

export interface Column<Row> {
  name: string;
  cell: (row: Row) => Child;
  /** `number` aligns right, `wide` takes the spare width, and comes first on a phone. */
  kind?: "number" | "wide";
  hint?: string;
}

export function card(title: string, body: Child, aside?: Child): HTMLElement {
  const header = h("header", "", h("h2", "", title), h("div", "aside", aside));
  return h("section", { class: "card", "aria-label": title }, header, body);
}

export const columns = (layout: "even" | "lead", ...cards: Child[]): HTMLElement => h("div", `columns ${layout}`, cards);
export const note = (...text: Child[]): HTMLElement => h("p", "note", text);
/** Says that a list is not whole, and what to do about it. */
export const cutShort = (...text: Child[]): HTMLElement => note(badge("warn", "cut short"), " ", text);
export const muted = (...text: Child[]): HTMLElement => h("span", "muted", text);
export const badge = (tone: string, text: string): HTMLElement => h("span", `badge ${tone}`, text);
export const link = (path: string, query: Query, ...text: Child[]): HTMLElement => h("a", { href: href(path, query) }, text);
export const toolLink = (app: string, tool: string): HTMLElement => link("/tool", { app, tool }, h("code", "", tool));
export const outcomeBadge = (outcome: string): HTMLElement => h("span", { class: "badge outcome", "data-tone": outcome }, words(outcome));

/** A figure about some calls, as a link to exactly those calls. `query` selects them within the page's filters and range. */
export function figure(calls: number, query: Query, text: Child = count(calls)): HTMLElement {
  return h("a", { class: "figure", href: callsHref(query), title: plural(calls, "call") }, text);
}

/** A name that may be long, such as a commit's hash as a release, kept from crowding out its row. */
export const shortName = (name: string | null): Child => (name ? h("span", { class: "clip short", title: name }, name) : NONE);

export const simulatedBadge = (resource: Attributes): Child => resource["toolwatch.simulated"] === "true" && badge("warn", "simulated");

/** Items with a dot between them; absent ones are left out. */
export function facts(...items: Child[]): HTMLElement {
  return h("span", "facts", items.filter(Boolean).map((item) => h("span", "", item)));
}

export function when(time: string, style: "ago" | "moment" = "moment"): HTMLElement {
  return h("time", { datetime: time, title: time }, (style === "ago" ? ago : moment)(Date.parse(time)));
}

export function table<Row>(rows: Row[], shown: (Column<Row> | false)[], empty: string): HTMLElement {
  if (rows.length === 0) return note(empty);
  const all = shown.filter((column) => column !== false);
  const head = h("tr", "", all.map(({ name, kind, hint }) => h("th", { scope: "col", class: kind, title: hint }, name)));
  const body = rows.map((row) => h("tr", "", all.map(({ name, cell, kind }) => h("td", { class: kind, "data-name": name }, cell(row)))));
  return h("div", "scroll", h("table", "", h("thead", "", head), h("tbody", "", body)));
}

export interface Tile {
  name: string;
  value: Child;
  detail: Child;
  bad?: boolean;
}

export function tiles(all: Tile[]): HTMLElement {
  const tile = ({ name, value, detail, bad }: Tile) =>
    h("div", { class: "tile", role: "group", "aria-label": name }, muted(name), h("strong", bad ? "bad" : "", value), h("small", "", detail));
  return h("div", "tiles", all.map(tile));
}

export function definitions(attributes: Attributes): HTMLElement {
  const entries = Object.entries(attributes).sort(([a], [b]) => a.localeCompare(b));
  return h("dl", "", entries.map(([name, value]) => [h("dt", "", name), h("dd", "", value)]));
}

/** Text whose `quoted` parts are set as code. */
export const withCode = (text: string): Child => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", "", part) : part));
