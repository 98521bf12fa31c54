import { type Measure, type ReleaseComparison, scoped, type ToolComparison } from "../api";
import { type Child, h } from "../dom";
import { count, duration, NONE, percent, plural } from "../format";
import { here, param } from "../url";
import { badge, card, changeList, type Column, cutShort, facts, link, muted, note, type Page, table, when } from "../widgets";

const FIRST_SHOWN = 5;
/** The most that the API gives. */
const MOST_SHOWN = 100;
const MEASURES = { failure_rate: "Failed", bad_input_rate: "Bad input", invalid_input_rate: "Refused input", stale_rate: "Stale", handled_rate: "Handled", abandoned_rate: "Abandoned", failed_registration_rate: "Not registered", p50_ms: "p50", p95_ms: "p95" };

const marks = (tool: ToolComparison, change: string): number => tool.measures.filter((measure) => measure.change === change).length;
const interest = (tool: ToolComparison): number => 100 * marks(tool, "worse") + 10 * marks(tool, "better") + Math.sign(tool.descriptor_changes.length);

function measureCell(found: Measure | undefined): Child {
  if (!found) return muted(NONE);
  const show = found.measure.endsWith("_ms") ? duration : (value: number) => percent(value);
  const title = `Was ${show(found.before)}; p = ${found.p_value.toPrecision(1)}`;
  if (!found.change) return h("span", { class: "muted", title }, show(found.after));
  const [tone, arrow] = found.change === "worse" ? ["bad", "▲"] : ["good", "▼"];
  return h("span", { title: `${found.change}. ${title}` }, badge(tone, `${arrow} ${show(found.before)} → ${show(found.after)}`));
}

function releaseCard({ app, release, previous, first_seen, calls, failures, tools }: ReleaseComparison): HTMLElement {
  const name = (row: ToolComparison) => [
    link("/tool", { app, tool: row.tool, release: row.presence === "not_seen" ? previous : release }, h("code", "", row.tool)),
    " ",
    previous !== null && row.presence !== "both" && badge("", row.presence === "added" ? "new" : "not seen"),
    row.descriptor_changes.length > 0 && changeList(row.descriptor_changes),
  ];
  const measures = Object.entries(MEASURES).map(
    ([key, title]): Column<ToolComparison> => ({ name: title, kind: "number", cell: (row) => measureCell(row.measures.find(({ measure }) => measure === key)) }),
  );
  const rows = tools.toSorted((a, b) => interest(b) - interest(a) || b.calls - a.calls);
  const worse = tools.filter((tool) => marks(tool, "worse") > 0).length;
  const body = table<ToolComparison>(
    rows,
    [{ name: "Tool and descriptor changes", kind: "wide", cell: name }, { name: "Calls", kind: "number", cell: (row) => count(row.calls) }, ...measures],
    "No tools.",
  );
  const aside = facts(
    worse > 0 && badge("bad", `${plural(worse, "tool")} worse`),
    plural(calls, "call"),
    `${percent(failures, calls)} failed`,
    ["first seen ", when(first_seen, "ago")],
  );
  if (previous === null) return card(`${app} ${release}`, note("The earliest release on record: there is none to compare it with."), aside);
  return card(`${app} ${release}, against ${previous}`, body, aside);
}

export async function releasesPage(): Promise<Page> {
  const limit = param("limit") || String(FIRST_SHOWN);
  const { releases, truncated, tools_truncated } = await scoped("releases", { tool: param("tool"), limit });
  const more = Math.min(4 * releases.length, MOST_SHOWN);
  const older =
    releases.length === Number(limit) && more > releases.length
      ? h("p", "pages", h("a", { href: here({ limit: String(more) }) }, "Older releases"))
      : cutShort("There are more releases on record. Choose an earlier range to see others.");
  const someTools = tools_truncated && cutShort("There are too many tools to compare them all. Open a tool’s own page to compare it.");
  const none = card("No releases", note("No traffic in this range names a release. Set data-release on the script tag, or release in init()."));
  return {
    title: "Releases",
    about: "Each against the one before; only differences beyond chance are marked",
    body: releases.length > 0 ? [someTools, releases.map(releaseCard), truncated && older] : none,
  };
}
