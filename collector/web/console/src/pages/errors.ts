import { scoped } from "../api";
import { callTable, errorTable, errorTitle, stackView } from "../call-views";
import { stackedChart } from "../charts/time";
import { h } from "../dom";
import { ago, count, moment, NONE } from "../format";
import { href, params } from "../url";
import { card, columns, cutShort, facts, link, note, outcomeBadge, type Page, table, tiles, toolLink } from "../widgets";

export async function errorsPage(): Promise<Page> {
  const { errors, truncated } = await scoped("errors", params(["tool", "outcome"]));
  return {
    title: "Errors",
    about: "Calls that went wrong in the same way",
    body: card("Failures first", errorTable(errors), truncated && `The top ${String(errors.length)}: filter to see others`),
  };
}

export async function errorPage(): Promise<Page> {
  const { error, start, step_seconds, stack, calls } = await scoped("errors/{group}", params(["group"]));
  const filter = { app: error.app, tool: error.tool, error_group: error.group };
  const steps = { start: Date.parse(start ?? error.last_seen), seconds: step_seconds, slots: error.trend.length };
  const seen = (name: string, time: string) => ({ name, value: ago(Date.parse(time)), detail: moment(Date.parse(time)) });
  const releases = table(
    error.releases,
    [
      { name: "Release", kind: "wide", cell: ({ release }) => link("/releases", { app: error.app, release }, release) },
      { name: "Calls, ever", kind: "number", cell: (row) => count(row.calls) },
    ],
    "These calls name no release.",
  );
  return {
    title: errorTitle(error).slice(0, 200),
    about: facts(outcomeBadge(error.outcome), toolLink(error.app, error.tool), error.app),
    body: [
      tiles([
        { name: "Calls", value: count(error.calls), detail: "in this range", to: href("/calls", filter) },
        seen("First seen", error.first_seen),
        seen("Last seen", error.last_seen),
        { name: "First release", value: error.first_release ?? NONE, detail: "the oldest with this error" },
        { name: "Last release", value: error.last_release ?? NONE, detail: "the newest with this error" },
      ]),
      errorTitle(error).length > 200 && card("Message", h("pre", "", error.message)),
      card("Stack", stack ? stackView(stack.text, stack.frames, error.app, stack.release) : note("The latest calls carry no stack."), stack?.release && `release ${stack.release}`),
      columns("lead", card("Over time", stackedChart("Calls over time", steps, [[error.outcome, error.trend]], filter)), card("Releases", [releases, error.releases_truncated && cutShort("Older releases had it too.")])),
      card("Latest calls", callTable(calls), link("/calls", filter, "All calls")),
    ],
  };
}
