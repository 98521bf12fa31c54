// The incidents that concern a page: those that are open, or those of its range if that is a fixed one.
import { get, type Incident } from "./api";
import { type Child, h } from "./dom";
import { count, words } from "./format";
import { part } from "./parts";
import { param, params, RANGE, ROOT, runbookHref } from "./url";
import { badge, facts, link, muted, when } from "./widgets";

const MOST_ROWS = 20;

function state({ ended, reason, severity, silence }: Incident): HTMLElement {
  if (ended !== null) return badge(reason === "recovered" ? "good" : "", words(reason ?? "ended"));
  return silence === null ? badge(severity === "critical" ? "bad" : "warn", severity) : badge("", "silenced");
}

function row(incident: Incident): HTMLElement {
  const { rule, rules, app, environment, tool, since, tool_path, calls_path } = incident;
  const [lead, ...others] = rules;
  const subject = tool_path !== null && h("a", { href: ROOT + tool_path }, h("strong", "", tool));
  const rest = others.length > 0 && h("span", { class: "muted", title: others.map(({ summary }) => summary).join("\n") }, `also ${others.map((other) => words(other.rule)).join(", ")}`);
  const ways = facts(when(since, "ago"), calls_path !== null && h("a", { href: ROOT + calls_path }, "Calls"), h("a", { href: runbookHref(rule) }, "Runbook"));
  return h("li", "", state(incident), facts(subject, lead?.summary, app && muted(app, " ", environment), rest), muted(ways));
}

/** The open ones need no ClickHouse. Ask for them before the page's other parts. */
export function openIncidents(): HTMLElement {
  const isFixed = param("until") !== "" && param("last") === "";
  const asked = get("incidents", { ...(isFixed ? { ...RANGE, ...params(["app"]) } : { since: "1s" }), limit: "1000" });
  // An incident about a whole app or a collector has no narrower name, and concerns every page.
  const concerns = (it: Incident) => (["app", "environment", "tool"] as const).every((name) => !param(name) || [param(name), ""].includes(it[name]));
  return part("Incidents", asked, ({ incidents }): Child => {
    const all = incidents.filter((it) => concerns(it) && (isFixed || it.ended === null));
    const more = all.length > MOST_ROWS && h("p", "", link("/alerts", params(["tool"]), `${count(all.length - MOST_ROWS)} more`));
    const label = isFixed ? "Incidents in this range" : "Open incidents";
    return all.length > 0 && h("section", { class: "alerts", "aria-label": label }, h("ul", "", all.slice(0, MOST_ROWS).map(row)), more);
  });
}
