// The pieces that pages are put together from.
import type { Attributes, Change, Finding } from "./api";
import { type Child, h } from "./dom";
import { ago, moment, NONE, words } from "./format";
import { href, type Query } from "./url";

export interface Page {
  title: string;
  /** A line under the title. */
  about?: Child;
  body: Child;
}

export interface Column<Row> {
  name: string;
  cell: (row: Row) => Child;
  /** `number` aligns right, `wide` takes the spare width. */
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
  const body = rows.map((row) => h("tr", "", all.map(({ cell, kind }) => h("td", { class: kind }, cell(row)))));
  return h("div", "scroll", h("table", "", h("thead", "", head), h("tbody", "", body)));
}

export interface Tile {
  name: string;
  value: string;
  detail: string;
  to?: string;
  bad?: boolean;
}

export function tiles(all: Tile[]): HTMLElement {
  const tile = ({ name, value, detail, to, bad }: Tile) =>
    h(to ? "a" : "div", { class: "tile", href: to }, muted(name), h("strong", bad ? "bad" : "", value), h("small", "", detail));
  return h("div", "tiles", all.map(tile));
}

export function definitions(attributes: Attributes): HTMLElement {
  const entries = Object.entries(attributes).sort(([a], [b]) => a.localeCompare(b));
  return h("dl", "", entries.map(([name, value]) => [h("dt", "", name), h("dd", "", value)]));
}

/** Text whose `quoted` parts are set as code. */
const withCode = (text: string): Child => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", "", part) : part));

export function findingList<F extends Finding>(findings: F[], subject?: (finding: F) => Child): HTMLElement {
  const item = (finding: F) =>
    h(
      "li",
      "",
      badge(finding.severity === "error" ? "bad" : "warn", finding.severity),
      h("div", "", facts(h("strong", "", finding.rule), subject?.(finding)), h("p", "", withCode(finding.message))),
    );
  const rank = (finding: F) => Number(finding.severity !== "error");
  return h("ul", "findings", findings.toSorted((a, b) => rank(a) - rank(b)).map(item));
}

export function changeList(changes: Change[]): HTMLElement {
  const item = ({ path, before, after }: Change) =>
    h(
      "li",
      "",
      h("code", "muted", path || "/"),
      before !== null && h("del", "", JSON.stringify(before)),
      after !== null && h("ins", "", JSON.stringify(after)),
    );
  return h("ul", "changes", changes.map(item));
}
