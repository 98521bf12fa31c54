import { type BadField, OUTCOMES, scoped, type Summary, type Tool, type ToolDetail } from "../api";
import { errorTable } from "../call-views";
import { histogram } from "../charts/histogram";
import { latencyChart, outcomeCard } from "../charts/time";
import { type Child, h } from "../dom";
import { findingList } from "../finding-list";
import { count, duration, NONE, plural, words } from "../format";
import { openIncidents } from "../incidents";
import { extra, part } from "../parts";
import { summaryColumns, summaryTiles } from "../summary";
import { here, param, PINNED, type Query } from "../url";
import { card, columns, cutShort, facts, figure, link, muted, note, type Page, shortName, table, tiles, when } from "../widgets";
import { descriptorCards } from "./descriptor";

const OTHER_OUTCOMES = OUTCOMES.filter((outcome) => outcome !== "ok" && outcome !== "invalid_input").join();

function badInputCard({ validation, truncated_lists }: ToolDetail, filter: Query): HTMLElement {
  const calls = ({ field, keyword }: BadField, value: number, { only, ...query }: Query, tone = "") => {
    const kinds = [only ?? "bad_input", !keyword && "no_keyword"].filter(Boolean).join();
    return value > 0 ? figure(value, { ...filter, field: field || "#", keyword, only: kinds, ...query }, h("span", tone, count(value))) : NONE;
  };
  const field = (row: BadField) => (row.field || row.keyword ? h("code", "clip", row.field || "the whole input") : h("span", "clip", "The app called it invalid"));
  const body = table(
    validation,
    [
      { name: "Field", kind: "wide", cell: field },
      { name: "Keyword", cell: (row) => (row.keyword ? h("code", "", row.keyword) : NONE) },
      { name: "Accepted it", kind: "number", hint: "The tool ran on bad input and reported success", cell: (row) => calls(row, row.accepted, { outcome: "ok" }, "bad") },
      { name: "Refused it", kind: "number", cell: (row) => calls(row, row.refused, { only: "refused" }) },
      validation.some((row) => row.crashed > 0) && {
        name: "Crashed",
        kind: "number",
        hint: "The tool failed on it by accident",
        cell: (row) => [row.crashed > 0 && muted(row.crash_types.join(", "), " "), calls(row, row.crashed, { only: "crashed" }, "bad")],
      },
      validation.some((row) => row.other > 0) && { name: "Other", kind: "number", hint: "Stale, cancelled or out of time", cell: (row) => calls(row, row.other, { outcome: OTHER_OUTCOMES }) },
    ],
    "No call had bad input.",
  );
  return card("Bad input", [body, truncated_lists.includes("validation") && cutShort("These are the commonest.")]);
}

function lateCard({ late_successes: total, unheard_successes: unheard }: Tool, { late_successes, truncated_lists }: ToolDetail, filter: Query): HTMLElement {
  const some = (calls: number, only: string, text = plural(calls, "call")) => figure(calls, { ...filter, only }, text);
  const list = table(
    late_successes,
    [
      { name: "Call", kind: "wide", cell: (row) => link("/trace", { id: row.trace_id }, when(row.time)) },
      { name: "Finished after", kind: "number", cell: (row) => duration(row.duration_ms) },
      { name: "Device", cell: (row) => row.device },
      { name: "Release", cell: (row) => shortName(row.release) },
    ],
    total > 0 ? "These calls are no longer stored." : "No call changed state after its deadline.",
  );
  return card("Late successes", [
    unheard > 0 && h("p", "bad", some(unheard, "late_success,failed"), " took effect after the wearer heard that it had failed."),
    total > unheard && note(some(total - unheard, "late_success,not_failed"), " reached the agent, but would time out on the glasses."),
    list,
    truncated_lists.includes("late_successes") && h("p", "pages", some(total, "late_success", `All ${count(total)}`)),
  ]);
}

function breakdown<K extends "release" | "device" | "client" | "language">(key: K, rows: (Summary & Record<K, string>)[], filter: Query): HTMLElement {
  type Row = (typeof rows)[number];
  const name = (row: Row) => (row[key] ? h("a", { href: here({ [key]: row[key] }), class: "clip" }, key === "client" ? words(row[key]) : row[key]) : muted("not given"));
  const figures = summaryColumns<Row>((row) => ({ ...filter, ...(row[key] ? { [key]: row[key] } : { only: `no_${key}` }) }));
  const title = key.charAt(0).toUpperCase() + key.slice(1);
  return table<Row>(rows, [{ name: title, kind: "wide", cell: name }, ...figures.filter((column) => column.name !== "p99")], "No calls in this range.");
}

function userCard({ users, truncated_lists }: ToolDetail, filter: Query): Child {
  const body = table(
    users,
    [
      { name: "User", kind: "wide", cell: ({ user }) => h("a", { href: here({ user }), class: "clip" }, user) },
      { name: "Calls", kind: "number", cell: ({ user, calls }) => figure(calls, { ...filter, user }) },
      { name: "Failed", kind: "number", cell: ({ user, failures }) => figure(failures, { ...filter, user, only: "failed" }) },
    ],
    "",
  );
  return users.length > 0 && card("By user", [body, truncated_lists.includes("users") && cutShort("These have the most failures. Filter by a user’s id to see another.")]);
}

function depth(tool: Tool, detail: ToolDetail, filter: Query): Child {
  const timed = detail.latency.some((bucket) => bucket.calls > 0);
  const percentiles = facts(`p50 ${duration(tool.p50_ms)}`, `p95 ${duration(tool.p95_ms)}`, `p99 ${duration(tool.p99_ms)}`);
  const busiest = (list: "releases" | "languages") => detail.truncated_lists.includes(list) && cutShort(`These are the ${list} with the most traffic.`);
  return [
    tool.findings.length > 0 && card("Findings", findingList(tool.findings), link("/findings", filter, "With mended ones")),
    card("Duration against the deadline", timed ? histogram(detail.latency, tool.deadline_ms, filter) : note("No timed calls are stored for this range."), percentiles),
    columns("even", badInputCard(detail, filter), lateCard(tool, detail, filter)),
    columns(
      "even",
      card("By release", [breakdown("release", detail.releases, filter), busiest("releases")], link("/releases", filter, "Compare releases")),
      card("By device", breakdown("device", detail.devices, filter)),
      detail.clients.some((row) => row.client) && card("By client", breakdown("client", detail.clients, filter)),
      detail.languages.some((row) => row.language) && card("By language", [breakdown("language", detail.languages, filter), busiest("languages")]),
      userCard(detail, filter),
    ),
  ];
}

export function toolPage(): Page {
  const filter = { tool: param("tool") };
  const incidents = openIncidents();
  const [detail, series, errors] = [scoped("tool", filter), scoped("series", filter), scoped("errors", { ...filter, limit: "5" })];
  const registrations = ({ tool }: ToolDetail) =>
    facts(
      param("app"),
      tool && plural(tool.registrations, "registration"),
      tool && tool.failed_registrations > 0 && h("span", "bad", `${count(tool.failed_registrations)} refused by the host`),
      tool && figure(tool.calls, filter, "See its calls"),
    );
  return {
    title: filter.tool || "Tool",
    about: extra(detail, registrations),
    body: [
      incidents,
      part("Errors", errors, (list) => card("Errors", errorTable(list.errors), link("/errors", { ...PINNED, ...filter }, list.truncated ? "More errors" : "All errors"))),
      part("Totals", detail, ({ tool }) => (tool ? tiles(summaryTiles([tool], filter)) : card("No traffic", note("This tool was neither registered nor called in this range.")))),
      part("Outcomes", series, (points) => columns("even", outcomeCard(points, filter), card("Latency", latencyChart(points, filter)))),
      extra(detail, (all) => [
        all.tool && depth(all.tool, all, filter),
        descriptorCards(all.descriptors),
        all.truncated_lists.includes("descriptors") && cutShort("Older versions of the descriptor are not shown."),
      ]),
    ],
  };
}
