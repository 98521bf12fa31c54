// The filter bar: a form whose values are the URL's parameters.
import { type Apps, OUTCOMES } from "./api";
import { h } from "./dom";
import { moment, words } from "./format";
import { here, param } from "./url";

type Option = [value: string, label: string];

const RANGES: Option[] = [
  ["15m", "Last 15 minutes"],
  ["1h", "Last hour"],
  ["6h", "Last 6 hours"],
  ["", "Last 24 hours"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
  ["90d", "Last 90 days"],
];
const DEVICES = ["glasses", "mobile", "desktop", "server", "other"];
const VALIDATIONS = ["passed", "coerced", "failed", "unchecked"];

export const FOCUS_KEY = "toolwatch.focus";

function select(name: string, label: string, options: Option[], current = param(name)): HTMLElement {
  const all: Option[] = options.some(([value]) => value === current) ? options : [...options, [current, words(current).replaceAll(",", ", ")]];
  const choices = all.map(([value, text]) => h("option", { value, selected: value === current }, text));
  const element = h("select", { id: `filter-${name}`, "aria-label": label, class: current && name !== "since" ? "set" : undefined }, choices);
  element.addEventListener("change", () => {
    // So that the next page can give the keyboard back to this control.
    sessionStorage.setItem(FOCUS_KEY, element.id);
    location.assign(here({ [name]: element.value, ...(name === "since" && { until: "" }) }));
  });
  // Back restores the page as it was left, with the choice that led away from it.
  addEventListener("pageshow", () => (element.value = current));
  return element;
}

function choose(name: string, all: string, values: readonly string[], label = (value: string) => value): HTMLElement {
  return select(name, name, [["", all], ...values.map((value): Option => [value, label(value)])]);
}

function range(): HTMLElement {
  const [since, until] = [param("since"), param("until")];
  if (!until && (since === "24h" || RANGES.some(([value]) => value === since))) {
    return select("since", "time range", RANGES, since === "24h" ? "" : since);
  }
  const edge = (text: string) => (/^\d{4}-/.test(text) && Date.parse(text) ? moment(Date.parse(text)) : `${text} ago`);
  const label = `${since ? edge(since) : "The day up"} to ${until ? edge(until) : "now"}`;
  return select("since", "time range", [["custom", label], ...RANGES], "custom");
}

/** A filter that a link has set, with a way to remove it. */
function chip(name: string): HTMLElement | false {
  const text = `${words(name)}: ${param(name)}`;
  return param(name) !== "" && h("a", { class: "chip", href: here({ [name]: "" }), "aria-label": `Remove the filter ${text}` }, text);
}

/** `extra` names the page's own filters. */
export function filterBar({ apps }: Apps, extra: string[]): HTMLElement {
  const chosen = apps.filter(({ app }) => [app, ""].includes(param("app")));
  const environments = [...new Set(chosen.flatMap((app) => app.environments))].sort();
  const own = extra.map((name) => {
    if (name === "outcome") return choose(name, "Any outcome", OUTCOMES, words);
    return name === "validation" ? choose(name, "Any input", VALIDATIONS, (verdict) => `validation ${verdict}`) : chip(name);
  });
  return h(
    "div",
    { class: "filters", role: "search", "aria-label": "Filters" },
    chip("release"),
    own,
    !["/tool", "/error"].includes(location.pathname) && choose("app", "All apps", apps.map(({ app }) => app)),
    choose("environment", "All environments", environments),
    choose("device", "All devices", DEVICES),
    range(),
  );
}
