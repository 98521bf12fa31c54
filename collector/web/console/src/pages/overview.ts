import { get, knownApps, scoped, type Status, type Tool, type ToolList, type Visits } from "../api";
import { headroom, track } from "../charts/inline";
import { outcomeCard } from "../charts/time";
import { type Child, h } from "../dom";
import { count, percent, plural } from "../format";
import { openIncidents } from "../incidents";
import { searchable } from "../lists";
import { extra, part } from "../parts";
import { summaryColumns, summaryTiles } from "../summary";
import { NOW, param, PINNED } from "../url";
import { badge, card, columns, cutShort, figure, link, muted, note, type Page, shortName, table, tiles, toolLink } from "../widgets";
import { goalsSummary } from "./goals";
import { setupCard } from "./setup";

const LATELY_MS = 15 * 60_000;

function refusalNotice({ refusals }: Status): Child {
  const lately = refusals.filter(({ app, last_seen }) => [app, ""].includes(param("app")) && Date.parse(NOW) - Date.parse(last_seen) < LATELY_MS);
  return lately.length > 0 && note(badge("warn", "refused"), " The collector has lately turned requests away. ", link("/setup", {}, "Setup says why"), ".");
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
    return findings.length > 0 && link("/findings", { ...PINNED, app, tool }, badge(tone, plural(findings.length, "finding")));
  };
  return table<Tool>(
    tools,
    [
      { name: "Tool", kind: "wide", cell: (row) => h("span", "clip", toolLink(row.app, row.tool)) },
      severalApps && { name: "App", cell: (row) => shortName(row.app) },
      { name: "Harm", kind: "number", hint: "Failed, stale and bad-input calls", cell: ({ app, tool, harm }) => h("strong", "", figure(harm, { app, tool, only: "harmful" })) },
      ...summaryColumns<Tool>(({ app, tool }) => ({ app, tool })),
      { name: "Headroom", hint: "The deadline less the 99th percentile", cell: headroom },
      { name: "Findings", cell: findings },
    ],
    "No tool was registered or called in this range.",
  );
}

function totals({ tools, truncated, omitted }: ToolList): Child {
  const rest = omitted.map(({ app, tools }) => `${app} has ${plural(tools, "more tool")}. `);
  return [truncated && cutShort(rest, "The tiles and the table cover only the tools listed. Filter by app or release to see others."), tiles(summaryTiles(tools, {}))];
}

function toolsCard({ tools }: ToolList): Child {
  return card("Tools, by harm", searchable("Search tools", tools, ({ app, tool }) => `${app} ${tool}`, toolTable), link("/findings", {}, "All findings"));
}

export function overviewPage(): Page {
  const incidents = openIncidents();
  const refused = extra(get("status"), refusalNotice);
  const tools = scoped("tools");
  const figures = [
    goalsSummary(),
    extra(tools, totals),
    columns(
      "lead",
      part("Outcomes", scoped("series", { latency: "false" }), (series) => outcomeCard(series, {})),
      part("Visits", scoped("visits"), (visits) => card("Visits", funnel(visits))),
    ),
    part("Tools, by harm", tools, toolsCard),
  ];
  const welcome = () => ({ title: "Welcome to Toolwatch", about: "No call has arrived yet.", body: [incidents, setupCard({ reloadOnNews: true })], bare: true });
  const instead = knownApps.then((known) => known?.apps.length === 0 && welcome());
  const guide = extra(knownApps, (known) => (known?.apps.length && known.apps.every((app) => !app.has_calls) ? setupCard({ reloadOnNews: true }) : refused));
  return { title: "Overview", about: extra(tools, (list) => plural(list.tools.length, "tool")), body: [incidents, guide, figures], instead };
}
