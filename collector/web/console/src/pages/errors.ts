import { ApiError, type ErrorDetail, type ErrorGroup, get, scoped } from "../api";
import { callsOf, callTable, errorTable, errorTitle, stackView } from "../call-views";
import { stackedChart } from "../charts/time";
import { type Child, h } from "../dom";
import { causeChain, nextCard, pageErrorsCard } from "../error-context";
import { ago, moment, NONE, plural } from "../format";
import { pager } from "../lists";
import { part } from "../parts";
import { actionBar, changesCard, usersCard } from "../triage";
import { callsHref, here, NOW, param, params, PINNED, RANGE, ROOT, search, SHARED } from "../url";
import { card, columns, cutShort, facts, figure, link, note, outcomeBadge, type Page, table, tiles, toolLink } from "../widgets";

export function errorsPage(): Page {
  const status = param("status") === "any" ? "" : param("status") || "open,regressed";
  const page = scoped("errors", { ...params(["tool", "outcome", "q", "sort", "cursor", "limit"]), status });
  const others = !param("status") && h("a", { href: here({ status: "any" }) }, "Show resolved and ignored ones too");
  const byEnded = param("sort") === "visits_ended";
  const title = byEnded ? "By visits ended" : "Failures first";
  const reorder = h("a", { href: here({ sort: byEnded ? "" : "visits_ended" }) }, byEnded ? "Rank by calls" : "Rank by visits ended");
  return {
    title: "Errors",
    about: "Calls that went wrong in the same way",
    body: part(title, page, ({ errors, next }) => card(title, [errorTable(errors, param("outcome")), pager(next, "First page", "More errors")], facts(reorder, others))),
  };
}

const about = (error: ErrorGroup): Child => facts(outcomeBadge(error.outcome), toolLink(error.app, error.tool), error.app);
const isMissing = (error: unknown): boolean => error instanceof ApiError && error.status === 404;

/** For an error that has no calls under the page's filters. */
async function elsewherePage(group: string): Promise<Page> {
  try {
    const { error } = await get("errors/{group}", { group, app: param("app"), since: "1970-01-01T00:00:00Z" });
    const everywhere = h("a", { href: `${ROOT}/error${search({ app: error.app, group, since: error.first_seen })}` }, "Show all of its calls");
    const text = note("This error has no calls under these filters and in this range. It was last seen ", ago(Date.parse(error.last_seen)), ". ", everywhere, ".");
    return { title: errorTitle(error).slice(0, 200), about: about(error), body: [actionBar(error, { since: error.first_seen }), card("No calls match", text)] };
  } catch (error) {
    if (!isMissing(error)) throw error;
    return { title: "Error not found", body: card(group, note("No stored error has this id. It may have expired. ", link("/errors", {}, "See all errors"), ".")) };
  }
}

export async function errorPage(): Promise<Page> {
  try {
    return detailPage(await scoped("errors/{group}", params(["group"])));
  } catch (error) {
    if (!isMissing(error)) throw error;
    return elsewherePage(param("group"));
  }
}

function detailPage(detail: ErrorDetail): Page {
  const { error, start, step_seconds, stack, causes, page_errors, calls } = detail;
  const filter = callsOf(error);
  // A release's count covers all history, and all users.
  const ever = (release: string) => ({ ...filter, release, user: "", since: error.first_seen, until: NOW });
  const inRelease = (release: string | null) => (release ? h("a", { href: callsHref(ever(release)) }, release) : NONE);
  const steps = { start: Date.parse(start ?? error.last_seen), seconds: step_seconds, slots: error.trend.length };
  const seen = (name: string, time: string) => ({ name, value: ago(Date.parse(time)), detail: moment(Date.parse(time)) });
  const releases = table(
    error.releases,
    [
      { name: "Release", kind: "wide", cell: ({ release }) => link("/releases", { ...PINNED, app: error.app, release }, release) },
      { name: "Calls, ever", kind: "number", cell: (row) => figure(row.calls, ever(row.release)) },
    ],
    "These calls name no release.",
  );
  return {
    title: errorTitle(error).slice(0, 200),
    about: about(error),
    body: [
      actionBar(error, { ...params(SHARED), ...RANGE }),
      tiles([
        { name: "Calls", value: figure(error.calls, filter), detail: [plural(error.visits, "visit"), error.users > 0 && `, ${plural(error.users, "user")}`] },
        seen("First seen", error.first_seen),
        seen("Last seen", error.last_seen),
        { name: "First release", value: inRelease(error.first_release), detail: "the oldest with this error" },
        { name: "Last release", value: inRelease(error.last_release), detail: "the newest with this error" },
      ]),
      (errorTitle(error).length > 200 || error.message !== error.title || causes.length > 0) && card("Message", [h("pre", "", error.message), causeChain(causes)]),
      card("Stack", stack ? stackView(stack.text, stack, error.app, stack.release) : note("The latest calls carry no stack."), stack?.release && `release ${stack.release}`),
      pageErrorsCard(page_errors, error.app, calls[0]?.release ?? ""),
      nextCard(detail),
      columns("lead", card("Over time", stackedChart("Calls over time", steps, [[error.outcome, error.trend]], filter)), card("Releases", [releases, error.releases_truncated && cutShort("Older releases had it too.")])),
      usersCard(detail),
      changesCard(detail),
      card("Latest calls", callTable(calls), figure(error.calls, filter, "All calls")),
    ],
  };
}
