// The open incidents that concern a page.
import { type Firing, get } from "./api";
import { h } from "./dom";
import { part } from "./parts";
import { param, runbookHref } from "./url";
import { badge, facts, link, muted, when } from "./widgets";

const subjectOf = ({ app, environment, tool }: Firing): string => JSON.stringify([app, environment, tool]);

function row({ rule, app, environment, tool, summary, since }: Firing): HTMLElement {
  const subject = tool && link("/tool", { app, environment, tool, release: "", device: "", since: "1h", until: "" }, h("strong", "", tool));
  return h("li", "", badge("bad", "firing"), facts(subject, summary, app && muted(app, " ", environment)), muted(facts(when(since, "ago"), h("a", { href: runbookHref(rule) }, "Runbook"))));
}

/** Needs no ClickHouse. Ask for it before the page's other parts. */
export function openIncidents(): HTMLElement {
  const concerns = (alert: Firing) => (["app", "environment", "tool"] as const).every((name) => !param(name) || [param(name), ""].includes(alert[name]));
  return part("Alerts", get("alerts"), ({ alerts }) => {
    const rows = alerts.filter(concerns).filter((alert, index, all) => all.findIndex((other) => subjectOf(other) === subjectOf(alert)) === index).map(row);
    return rows.length > 0 && h("section", { class: "alerts", "aria-label": "Open incidents" }, h("ul", "", rows));
  });
}
