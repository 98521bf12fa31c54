// The filter bar: controls whose values are the URL's parameters.
import { type Choices, get, knownApps, OUTCOMES } from "./api";
import { form, menu, type Option } from "./controls";
import { button, type Child, h } from "./dom";
import { words } from "./format";
import { extra } from "./parts";
import { rangeControls } from "./range";
import { here, param, params, RANGE, SHARED } from "./url";
import { cutShort } from "./widgets";

const DEVICES = ["glasses", "mobile", "desktop", "server", "other"];
const VALIDATIONS = ["passed", "coerced", "failed", "unchecked"];
/** What names something within one app, and so means nothing in another. */
const WITHIN_AN_APP = ["environment", "release", "against", "user", "tool", "session", "error_group", "field", "keyword"];

export interface Filters {
  /** The page's own, beside those that all pages share. `q` is a search box. */
  own?: string[];
  /** Shared ones that it offers no control for, and `range` for the time range. */
  without?: string[];
}

function choose(name: string, all: string, values: readonly string[] | Promise<string[]>, label = (value: string) => value): HTMLElement {
  const options = (list: readonly string[]) => list.map((value): Option => [value, label(value)]);
  const cleared = (value: string) => (name === "app" && param("app") && value ? Object.fromEntries(WITHIN_AN_APP.map((key) => [key, ""])) : {});
  const element = menu({
    id: `filter-${name}`,
    label: name,
    current: param(name),
    options: [["", all], ...(values instanceof Promise ? [] : options(values))],
    ...(values instanceof Promise && { more: values.then(options) }),
    target: (value) => here({ ...cleared(value), ...(name === "app" && { release: "", against: "" }), [name]: value }),
  });
  element.classList.toggle("set", param(name) !== "");
  return element;
}

function textBox(name: string, label: string): HTMLElement {
  const input = h("input", { type: "search", id: `filter-${name}`, placeholder: label, "aria-label": label, value: param(name), class: param(name) && "set" });
  return form(name, () => here({ [name]: input.value.trim() }), input);
}

/** A filter that a link has set, with a way to remove it. */
function chip(name: string): Child {
  const text = `${words(name)}: ${name === "only" ? words(param(name)).replaceAll(",", ", ") : param(name)}`;
  return param(name) !== "" && h("a", { class: "chip", href: here({ [name]: "" }), "aria-label": `Remove the filter ${text}` }, text);
}

export function filterBar({ own = [], without = [] }: Filters): Child {
  const apps = knownApps.then((known) => known?.apps ?? []);
  const chosen = apps.then((all) => all.filter(({ app }) => [app, ""].includes(param("app"))));
  const choices = get("choices", { ...params(["app", "environment"]), ...RANGE }).catch(() => undefined);
  const seen = (list: Exclude<keyof Choices, "truncated">) => choices.then((found) => found?.[list] ?? []);
  const controls: Record<string, () => Child> = {
    app: () => choose("app", "All apps", apps.then((all) => all.map(({ app }) => app))),
    environment: () => choose("environment", "All environments", chosen.then((all) => [...new Set(all.flatMap((app) => app.environments))].sort())),
    release: () => choose("release", "All releases", seen("releases")),
    device: () => choose("device", "All devices", DEVICES),
    client: () => choose("client", "All clients", seen("clients"), words),
    language: () => choose("language", "All languages", seen("languages")),
    user: () => textBox("user", "User id"),
    outcome: () => choose("outcome", "Any outcome", OUTCOMES, words),
    status: () => choose("status", "Open or regressed", ["open", "regressed", "resolved", "ignored", "any"], (status) => (status === "any" ? "any status" : status)),
    validation: () => choose("validation", "Any input", VALIDATIONS, (verdict) => `validation ${verdict}`),
    q: () => textBox("q", "Search errors and tools"),
  };
  const names = [...SHARED.filter((name) => !without.includes(name)), ...own];
  const set = names.filter((name) => param(name)).length;
  const folded = h("div", "folded", names.map((name) => controls[name]?.() ?? chip(name)));
  // Shown only on a narrow screen.
  const toggle = button(set > 0 ? `Filters (${String(set)})` : "Filters", (self) => (self.ariaExpanded = String(folded.classList.toggle("open"))));
  toggle.ariaExpanded = "false";

  const longMenus = Promise.all([knownApps, choices]).then(
    ([known, found]) => [known?.truncated, found?.truncated, ...(known?.apps.map((app) => app.environments_truncated) ?? [])].includes(true),
  );
  return [
    !without.includes("range") && h("div", "range", rangeControls()),
    h("div", { class: "filters", role: "search", "aria-label": "Filters" }, toggle, folded),
    extra(longMenus, (cut) => cut && cutShort("Some menus are too long to list whole. Name a value that they lack in the page’s address.")),
  ];
}
