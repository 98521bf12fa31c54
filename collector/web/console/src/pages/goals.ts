// Whether agents got their job done, and where those that did not stopped.
import { type Goal, type GoalPart, type GoalRelease, type Paths, scoped } from "../api";
import { bar, chartView, swatch, tipRow } from "../charts/frame";
import { track } from "../charts/inline";
import { axis } from "../charts/time";
import { type Child, h } from "../dom";
import { count, duration, NONE, percent, plural, words } from "../format";
import { extra, part } from "../parts";
import { here, PINNED } from "../url";
import { coverageNote, examples } from "../visits";
import { badge, card, type Column, columns, cutShort, facts, link, note, outcomeBadge, type Page, shortName, table, tiles, toolLink } from "../widgets";

type Completion = Omit<GoalPart, "name">;

const failed = ({ started, open, completed }: Completion): number => Math.max(0, started - open - completed);
const rateText = ({ rate }: Completion): string => (rate === null ? NONE : percent(rate));
const meter = (row: Completion): Child => h("span", "meter", track("completed", row.rate ? [{ from: 0, to: row.rate, tone: "ok" }] : []), h("span", "", rateText(row)));
const tools = (names: string[]): Child => names.map((name, index) => [index > 0 && " or ", h("code", "", name)]);
const within = (goal: Goal): string => duration(1000 * goal.within_seconds);

const COUNTS: Column<Completion>[] = [
  { name: "Tries", kind: "number", hint: "A visit that sampling kept also counts for those that it dropped", cell: (row) => count(row.started) },
  { name: "Completed", cell: meter },
];

function chart({ app, points, step_seconds }: Goal): Child {
  const steps = { start: Date.parse(points[0]?.time ?? ""), seconds: step_seconds, slots: points.length };
  const tip = (point?: Completion) =>
    point && [tipRow("ok", "completed", `${count(point.completed)} · ${rateText(point)}`), tipRow("thrown", "failed", count(failed(point))), tipRow("cancelled", "open", count(point.open))];
  const view = chartView({
    ...axis(steps, { app }, (slot) => tip(points[slot])),
    label: "The share of tries that were completed, over time",
    highest: 1,
    valueLabel: (share) => percent(share),
    marks: (scale) => points.map(({ rate }, slot) => rate !== null && [bar(scale, slot, rate, 1, "thrown"), bar(scale, slot, 0, rate, "ok")]),
  });
  return [view, h("div", "legend", h("span", "", swatch("ok"), "completed"), h("span", "", swatch("thrown"), "failed"))];
}

function mark({ change, previous }: GoalRelease): Child {
  return change && badge(change === "worse" ? "bad" : "good", `${change} than ${previous ?? ""}`);
}

function stops(goal: Goal): HTMLElement {
  return table(
    goal.stopped_at,
    [
      { name: "Last call", kind: "wide", cell: ({ tool, outcome, empty }) => [toolLink(goal.app, tool), " ", empty ? badge("warn", "empty result") : outcomeBadge(outcome)] },
      { name: "Share", kind: "number", cell: ({ visits }) => percent(visits, failed(goal)) },
      { name: "Visits", kind: "number", cell: examples },
    ],
    "No try failed in this range.",
  );
}

function breakdown(title: string, filter: string, parts: GoalPart[]): Child {
  const name = ({ name }: GoalPart) => (name ? h("a", { href: here({ [filter]: name }) }, words(name)) : "not given");
  return parts.some((row) => row.name) && card(`By ${title.toLowerCase()}`, table<GoalPart>(parts, [{ name: title, kind: "wide", cell: name }, ...COUNTS], ""));
}

function goalView(goal: Goal): HTMLElement {
  const { app, name, start, done } = goal;
  const rule = ["From ", start.length > 0 ? tools(start) : "any call", " to a successful ", tools(done), ", within ", within(goal)];
  const release = (row: GoalRelease) => [row.release ? h("a", { href: here({ app, release: row.release }) }, shortName(row.release)) : "not given", " ", mark(row)];
  const figures = [
    tiles([
      { name: "Completed", value: rateText(goal), detail: `${count(goal.completed)} of ${count(goal.started - goal.open)} tries` },
      { name: "Failed", value: count(failed(goal)), detail: `not done within ${within(goal)}` },
      { name: "Open", value: count(goal.open), detail: `began in the last ${within(goal)}` },
    ]),
    columns("even", card("Over time", chart(goal)), card("By release", table<GoalRelease>(goal.releases, [{ name: "Release", kind: "wide", cell: release }, ...COUNTS], ""))),
    card("Where failed tries stopped", stops(goal), link("/paths", { app }, "See the paths")),
    h("div", "breakdowns", breakdown("Device", "device", goal.devices), breakdown("Client", "client", goal.clients), breakdown("Language", "language", goal.languages)),
    goal.truncated && cutShort("Only the commonest rows are listed."),
  ];
  const none = card("No tries", note("No visit began this goal in this range. Check that its tools are named as the app names them."));
  return h("section", { class: "goal", "aria-label": name }, h("h2", "", name), h("p", "muted", facts(app, rule)), goal.started > 0 ? figures : none, coverageNote(goal));
}

function suggestionsCard({ suggestions }: Paths): HTMLElement {
  const advice = suggestions.length > 0 ? "These come from the commonest paths. Add one to the config file and restart the collector: it then applies to past calls too." : "Goals are suggested here once visits have called several tools.";
  const list = suggestions.map(({ start, done, visits, config }) => [note(`${plural(visits, "visit")} went from `, tools([start]), " to ", tools([done]), "."), h("pre", "", config)]);
  return card("No goals yet", [note("A goal names the tools that begin and complete a job, so that you see when agents stop finishing it, even if no call fails. ", advice), list], link("/paths", {}, "See the paths"));
}

export function goalsPage(): Page {
  const draw = ({ goals }: { goals: Goal[] }) => (goals.length > 0 ? goals.map(goalView) : part("No goals yet", scoped("paths"), suggestionsCard));
  return { title: "Goals", about: "Did the agent get the job done?", body: part("Goals", scoped("goals"), draw) };
}

/** For the overview. Nothing if there are no goals. */
export function goalsSummary(): HTMLElement {
  const commonestStop = ({ app, stopped_at: [stop] }: Goal) => stop && [toolLink(app, stop.tool), " ", stop.empty ? badge("warn", "empty result") : outcomeBadge(stop.outcome)];
  const worse = ({ releases }: Goal) => releases.slice(0, 1).map((row) => row.change === "worse" && badge("bad", `worse in ${row.release}`));
  const shown: Column<Goal>[] = [
    { name: "Goal", kind: "wide", cell: (goal) => [link("/goals", { ...PINNED, app: goal.app }, h("strong", "", goal.name)), " ", worse(goal), h("small", "", goal.app)] },
    ...COUNTS,
    { name: "Most failed tries stop at", cell: commonestStop },
  ];
  return extra(scoped("goals"), ({ goals }) => goals.length > 0 && card("Goals", table(goals, shown, "")));
}
