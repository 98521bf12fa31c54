import { get, type Measure, type Measured, type ReleaseComparison, type ReleaseList, scoped, type ToolComparison } from "../api";
import { changeList } from "../changes";
import { menu, type Option } from "../controls";
import { type Child, h } from "../dom";
import { duration, NONE, percent, plural } from "../format";
import { part } from "../parts";
import { also } from "../summary";
import { here, param, params, type Query, SHARED } from "../url";
import { badge, card, type Column, cutShort, facts, figure, link, muted, note, type Page, table, when } from "../widgets";

const FIRST_SHOWN = 5;
/** The most that the API gives. */
const MOST_SHOWN = 100;
/** Each measure's column, and the calls that a rate counts. A column that is `rare` shows only when it holds something. */
const MEASURES: Record<Measured, { name: string; calls?: Query; rare?: true }> = {
  failure_rate: { name: "Failed", calls: { only: "failed" } },
  bad_input_rate: { name: "Broke the schema", calls: { validation: "failed" }, rare: true },
  invalid_input_rate: { name: "Invalid input", calls: { outcome: "invalid_input" }, rare: true },
  stale_rate: { name: "Stale", calls: { outcome: "stale" }, rare: true },
  handled_rate: { name: "Handled", calls: { outcome: "handled" }, rare: true },
  abandoned_rate: { name: "Abandoned", calls: { outcome: "abandoned" }, rare: true },
  failed_registration_rate: { name: "Not registered", rare: true },
  empty_rate: { name: "Empty", calls: { only: "empty" }, rare: true },
  reach: { name: "Reach" },
  p50_ms: { name: "p50" },
  p95_ms: { name: "p95" },
};

const marks = (tool: ToolComparison, change: string): number => tool.measures.filter((measure) => measure.change === change).length;
const interest = (tool: ToolComparison): number => 100 * marks(tool, "worse") + 10 * marks(tool, "better") + Math.sign(tool.descriptor_changes.length);

function measureView(found: Measure): HTMLElement {
  const show = found.measure.endsWith("_ms") ? duration : (value: number) => percent(value);
  const title = `Was ${show(found.before)}; p = ${found.p_value.toPrecision(1)}`;
  if (!found.change) return h("span", { class: "muted", title }, show(found.after));
  const arrow = found.after > found.before ? "▲" : "▼";
  return h("span", { title: `${found.change}. ${title}` }, badge(found.change === "worse" ? "bad" : "good", `${arrow} ${show(found.before)} → ${show(found.after)}`));
}

/** `scope` selects the release's calls. */
function comparison({ app, environment, release, previous, tools }: ReleaseComparison, scope: Query): HTMLElement {
  const name = (row: ToolComparison) => [
    link("/tool", { app, environment, tool: row.tool, release: row.presence === "not_seen" ? previous : release }, h("code", "", row.tool)),
    " ",
    row.presence !== "both" && badge("", row.presence === "added" ? "new" : "not seen"),
    row.descriptor_changes.length > 0 && changeList(row.descriptor_changes),
  ];
  const measures = Object.entries(MEASURES).map(([key, { name, calls, rare }]): Column<ToolComparison> | false => {
    const of = (row: ToolComparison) => row.measures.find(({ measure }) => measure === key);
    const cell = (row: ToolComparison) => {
      const found = of(row);
      if (!found || !calls) return found ? measureView(found) : muted(NONE);
      const { only, ...rest } = calls;
      return figure(Math.round(found.after * row.calls), also({ ...scope, ...rest, tool: row.tool }, only ?? ""), measureView(found));
    };
    return (!rare || tools.map(of).some((found) => found && (found.change !== null || found.after > 0))) && { name, kind: "number", cell };
  });
  return table<ToolComparison>(
    tools.toSorted((a, b) => interest(b) - interest(a) || b.calls - a.calls),
    [{ name: "Tool and descriptor changes", kind: "wide", cell: name }, { name: "Calls", kind: "number", cell: (row) => figure(row.calls, { ...scope, tool: row.tool }) }, ...measures],
    "No tools.",
  );
}

function baselineMenu({ app, environment, release }: ReleaseComparison, index: number, all: Promise<string[]>): HTMLElement {
  return menu({
    id: `against-${String(index)}`,
    label: `What to compare ${release} with`,
    current: param("against"),
    options: [["", "Against what it replaced"]],
    more: all.then((names) => names.filter((name) => name !== release).map((name): Option => [name, `Against ${name}`])),
    target: (against) => here({ app, environment, release, against }),
  });
}

function releaseCard(it: ReleaseComparison, baselines: HTMLElement): HTMLElement {
  const { app, environment, release, previous, first_seen, calls, failures, tools } = it;
  const scope = { app, environment, release, tool: param("tool"), since: first_seen, only: environment ? "" : "no_environment" };
  const worse = tools.filter((tool) => marks(tool, "worse") > 0).length;
  const aside = facts(
    worse > 0 && badge("bad", `${plural(worse, "tool")} worse`),
    figure(calls, scope, plural(calls, "call")),
    [figure(failures, also(scope, "failed"), percent(failures, calls)), " failed"],
    ["first seen ", when(first_seen, "ago")],
    baselines,
  );
  const title = `${app} ${release}${environment && ` in ${environment}`}`;
  if (previous === null) return card(title, note("It replaced no release on record here. Choose one to compare it with."), aside);
  return card(`${title}, against ${previous}`, comparison(it, scope), aside);
}

function list({ releases, truncated, tools_truncated }: ReleaseList, limit: number): Child {
  if (releases.length === 0) {
    const filtered = [...SHARED, "tool"].some((name) => param(name));
    const advice = filtered ? "No release matches these filters in this range." : "No traffic in this range names a release. Choose a longer range, or set data-release on the script tag or release in init().";
    return card("No releases", note(advice));
  }
  const names = new Map<string, Promise<string[]>>();
  const namesOf = (app: string) => {
    const known = names.get(app) ?? get("choices", { app, since: "1970-01-01T00:00:00Z" }).then((found) => found.releases, () => []);
    names.set(app, known);
    return known;
  };
  const more = Math.min(4 * releases.length, MOST_SHOWN);
  const older =
    releases.length === limit && more > limit
      ? h("p", "pages", h("a", { href: here({ limit: String(more) }) }, "Older releases"))
      : cutShort("There are more releases on record. Choose an earlier range to see others.");
  return [
    tools_truncated && cutShort("There are too many tools to compare them all. Open a tool’s own page to compare it."),
    releases.map((release, index) => releaseCard(release, baselineMenu(release, index, namesOf(release.app)))),
    truncated && older,
  ];
}

export function releasesPage(): Page {
  const limit = param("limit") || String(FIRST_SHOWN);
  return {
    title: "Releases",
    about: "Each against what it replaced in its environment. Only differences beyond chance are marked.",
    body: part("Releases", scoped("releases", { ...params(["tool", "against"]), limit }), (found) => list(found, Number(limit))),
  };
}
