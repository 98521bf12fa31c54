import { type Delivery, get, type Incident } from "../api";
import { type Child, h } from "../dom";
import { plural, words } from "../format";
import { params, RANGE, ROOT, runbookHref } from "../url";
import { badge, card, cutShort, facts, muted, note, type Page, table, when } from "../widgets";
import { silenceCard, silenceLink } from "./silences";

function subject({ app, environment, tool, tool_path }: Incident): Child {
  const name = tool ? h("code", "", tool) : app || "Collector";
  return [h("div", "clip", tool_path ? h("a", { href: ROOT + tool_path }, name) : name), muted(facts(tool && app, environment))];
}

function findings({ rules, release, error_type, visits }: Incident): Child {
  const cause = facts(release !== null && `release ${release}`, error_type, visits !== null && plural(visits, "visit"));
  return [rules.map(({ summary }) => h("div", "", summary)), muted(cause)];
}

function delivery({ destination, event, state, attempts, at, error }: Delivery): Child {
  const tone = state === "delivered" ? "good" : "bad";
  const line = facts(destination, event, badge(tone, words(state)), attempts > 1 && `${String(attempts)} tries`);
  return h("div", { title: at }, line, error !== null && h("div", "muted", error));
}

function actions(incident: Incident): Child {
  const { rule, calls_path, app, ended, silence } = incident;
  return facts(
    calls_path !== null && h("a", { href: ROOT + calls_path }, "Calls"),
    h("a", { href: runbookHref(rule) }, "Runbook"),
    app && ended === null && silence === null && silenceLink(incident),
  );
}

function state({ severity, silence, ended, reason, explanation }: Incident): Child {
  if (ended === null) return [badge(severity === "critical" ? "bad" : "warn", severity), " ", silence !== null && badge("", "silenced")];
  return [badge(reason === "recovered" ? "good" : "", words(reason ?? "")), " ", when(ended, "ago"), reason !== "recovered" && h("div", "muted", explanation)];
}

function incidentTable(incidents: Incident[], empty: string): HTMLElement {
  return table<Incident>(
    incidents,
    [
      { name: "About", cell: subject },
      { name: "State", cell: state },
      { name: "Rules", kind: "wide", cell: (row) => h("div", "prose", findings(row), h("div", "", actions(row))) },
      { name: "Began", cell: (row) => when(row.since, "ago") },
      { name: "Messages", cell: (row) => (row.deliveries.length > 0 ? h("div", "prose", row.deliveries.map(delivery)) : muted("none")) },
    ],
    empty,
  );
}

export async function alertsPage(): Promise<Page> {
  const [{ incidents, truncated, destinations }, silences] = await Promise.all([
    get("incidents", { ...params(["app", "environment", "tool"]), ...RANGE }),
    silenceCard(),
  ]);
  const open = incidents.filter(({ ended }) => ended === null);
  const failing = destinations.map(({ name, error }) => error !== null && note(badge("bad", "not delivered"), ` ${name} takes no messages: ${error}`));
  const names = destinations.map(({ name }) => name).join(", ");
  return {
    title: "Alerts",
    about: names ? `This collector sends them to ${names}` : "This collector sends them nowhere itself; Grafana or Alertmanager may forward them",
    body: [
      failing,
      silences.isAskedFor && silences.card,
      truncated && cutShort("There are more incidents than these. Filter by app, or choose a shorter range."),
      card("Open", incidentTable(open, "No incident is open.")),
      card("Ended", incidentTable(incidents.filter(({ ended }) => ended !== null), "No incident ended in this range.")),
      !silences.isAskedFor && silences.card,
    ],
  };
}
