import { type Firing, get, scoped, type Tool, type Visits } from "../api";
import { headroom, track } from "../charts/inline";
import { outcomeCard } from "../charts/time";
import { type Child, h } from "../dom";
import { count, percent, plural } from "../format";
import { summaryColumns, summaryTiles } from "../summary";
import { param } from "../url";
import { badge, card, columns, cutShort, facts, link, muted, note, type Page, shortName, table, tiles, toolLink, when } from "../widgets";

const ALERTS_SHOWN = 3;

function alertList(all: Firing[]): Child {
  const matches = (name: "app" | "environment", alert: Firing) => !param(name) || [param(name), ""].includes(alert[name]);
  const items = all
    .filter((alert) => matches("app", alert) && matches("environment", alert))
    .map(({ rule, app, environment, tool, summary, since }) =>
      h(
        "li",
        "",
        badge("bad", "firing"),
        facts(tool && link("/tool", { app, environment, tool, release: "", device: "", since: "1h", until: "" }, h("strong", "", tool)), summary, app && muted(app, " ", environment)),
        muted(facts(when(since, "ago"), h("a", { href: `/runbooks#${encodeURIComponent(rule)}` }, "Runbook"))),
      ),
    );
  const rest = items.slice(ALERTS_SHOWN);
  const more = rest.length > 0 && h("details", "", h("summary", "", `${count(rest.length)} more`), h("ul", "", rest));
  return items.length > 0 && h("section", { class: "alerts", "aria-label": "Firing alerts" }, h("ul", "", items.slice(0, ALERTS_SHOWN)), more);
}

function funnel({ visits, with_host, with_tools, with_calls }: Visits): Child {
  if (visits === 0) return note("No browser visits in this range.");
  const stage = (name: string, reached: number) =>
    h(
      "li",
      "",
      h("div", "", name, h("b", "", count(reached)), muted(percent(reached, visits))),
      track(name, reached > 0 ? [{ from: 0, to: reached / visits, tone: "p50" }] : []),
    );
  return h("ol", "funnel", stage("Opened the app", visits), stage("Had a WebMCP host", with_host), stage("Had tools registered", with_tools), stage("Had a call", with_calls));
}

function toolTable(tools: Tool[]): HTMLElement {
  const severalApps = new Set(tools.map((tool) => tool.app)).size > 1;
  const findings = ({ app, tool, findings }: Tool) => {
    const tone = findings.some((finding) => finding.severity === "error") ? "bad" : "warn";
    return findings.length > 0 && link("/findings", { app, tool }, badge(tone, plural(findings.length, "finding")));
  };
  return table<Tool>(
    tools,
    [
      { name: "Tool", kind: "wide", cell: (row) => h("span", "clip", toolLink(row.app, row.tool)) },
      severalApps && { name: "App", cell: (row) => shortName(row.app) },
      { name: "Harm", kind: "number", hint: "Failed, stale and bad-input calls, and late successes", cell: (row) => h("strong", "", count(row.harm)) },
      ...summaryColumns,
      { name: "Headroom", hint: "The deadline less the 99th percentile", cell: headroom },
      { name: "Findings", cell: findings },
    ],
    "No tool was registered or called in this range.",
  );
}

export async function overviewPage(): Promise<Page> {
  const [{ tools, truncated, omitted }, series, visits, { alerts }] = await Promise.all([
    scoped("tools"),
    scoped("series", { latency: "false" }),
    scoped("visits"),
    get("alerts"),
  ]);
  const firing = alertList(alerts);
  return {
    title: "Overview",
    about: facts(plural(tools.length, "tool"), !firing && "no alerts firing"),
    body: [
      firing,
      truncated && cutShort(omitted.map(({ app, tools }) => `${app} has ${plural(tools, "more tool")}. `), "The tiles and the table cover only the tools listed. Filter by app or release to see others."),
      tiles(summaryTiles(tools, {})),
      columns("lead", outcomeCard(series, {}), card("Visits", funnel(visits))),
      card("Tools, by harm", toolTable(tools), link("/findings", {}, "All findings")),
    ],
  };
}
