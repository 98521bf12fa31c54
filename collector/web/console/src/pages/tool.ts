import { type ErrorGroup, scoped, type Series, type Summary, type Tool, type ToolDetail } from "../api";
import { errorTable } from "../call-views";
import { histogram } from "../charts/histogram";
import { latencyChart, outcomeCard } from "../charts/time";
import { type Child, h } from "../dom";
import { count, duration, NONE, plural } from "../format";
import { summaryColumns, summaryTiles } from "../summary";
import { here, param, type Query } from "../url";
import { card, type Column, columns, cutShort, facts, findingList, link, note, type Page, shortName, table, tiles, when } from "../widgets";
import { descriptorCards } from "./descriptor";

function validationCard({ validation, truncated_lists }: ToolDetail, filter: Query): HTMLElement {
  const calls = (value: number, outcome: string, tone = "") =>
    value > 0 ? link("/calls", { ...filter, validation: "failed", outcome }, h("span", tone, count(value))) : NONE;
  const body = table(
    validation,
    [
      { name: "Field", kind: "wide", cell: (row) => h("code", "clip", row.field || "the whole input") },
      { name: "Keyword", cell: (row) => h("code", "", row.keyword) },
      { name: "Accepted it", kind: "number", hint: "The tool ran on bad input and reported success", cell: (row) => calls(row.accepted, "ok", "bad") },
      { name: "Refused it", kind: "number", cell: (row) => calls(row.refused, "invalid_input") },
      validation.some((row) => row.other > 0) && { name: "Other", kind: "number", hint: "Stale, cancelled or out of time", cell: (row) => count(row.other) },
    ],
    "No call broke the input schema.",
  );
  return card("Bad input", [body, truncated_lists.includes("validation") && cutShort("These are the commonest.")]);
}

function lateCard({ late_successes, truncated_lists }: ToolDetail, total: number): HTMLElement {
  const body = table(
    late_successes,
    [
      { name: "Call", kind: "wide", cell: (row) => link("/trace", { id: row.trace_id }, when(row.time)) },
      { name: "Finished after", kind: "number", cell: (row) => duration(row.duration_ms) },
      { name: "Release", cell: (row) => shortName(row.release) },
    ],
    total > 0 ? "These calls are no longer stored." : "No call changed state after its deadline.",
  );
  return card("Late successes", [body, truncated_lists.includes("late_successes") && cutShort("These are the latest.")], total > 0 && `${plural(total, "call")} reported as failed took effect anyway`);
}

function breakdown<K extends "release" | "device">(key: K, rows: (Summary & Record<K, string>)[]): HTMLElement {
  const cell = (row: Record<K, string>) => (row[key] ? h("a", { href: here({ [key]: row[key] }), class: "clip" }, row[key]) : NONE);
  const first: Column<Summary & Record<K, string>> = { name: key === "release" ? "Release" : "Device", kind: "wide", cell };
  return table(rows, [first, ...summaryColumns.filter(({ name }) => name !== "p99")], "No calls in this range.");
}

function traffic(tool: Tool, detail: ToolDetail, series: Series, errors: ErrorGroup[], filter: Query): Child {
  const timed = detail.latency.some((bucket) => bucket.calls > 0);
  const percentiles = facts(`p50 ${duration(tool.p50_ms)}`, `p95 ${duration(tool.p95_ms)}`, `p99 ${duration(tool.p99_ms)}`);
  const someReleases = detail.truncated_lists.includes("releases") && cutShort("These are the releases with the most traffic.");
  return [
    tiles(summaryTiles([tool], filter)),
    columns("even", outcomeCard(series, filter), card("Latency", latencyChart(series, filter))),
    card("Errors", errorTable(errors), link("/errors", filter, "All errors")),
    tool.findings.length > 0 && card("Findings", findingList(tool.findings)),
    card("Duration against the deadline", timed ? histogram(detail.latency, tool.deadline_ms) : note("No timed calls in this range."), percentiles),
    columns("even", validationCard(detail, filter), lateCard(detail, tool.late_successes)),
    columns(
      "even",
      card("By release", [breakdown("release", detail.releases), someReleases], link("/releases", filter, "Compare releases")),
      card("By device", breakdown("device", detail.devices)),
    ),
  ];
}

export async function toolPage(): Promise<Page> {
  const filter = { tool: param("tool") };
  const [detail, series, { errors }] = await Promise.all([
    scoped("tool", filter),
    scoped("series", filter),
    scoped("errors", { ...filter, limit: "5" }),
  ]);
  const { tool } = detail;
  return {
    title: filter.tool,
    about: facts(
      param("app"),
      tool && plural(tool.registrations, "registration"),
      tool && tool.failed_registrations > 0 && h("span", "bad", `${count(tool.failed_registrations)} refused by the host`),
      link("/calls", filter, "See its calls"),
    ),
    body: [
      tool ? traffic(tool, detail, series, errors, filter) : card("No traffic", note("This tool was neither registered nor called in this range.")),
      descriptorCards(detail.descriptors),
      detail.truncated_lists.includes("descriptors") && cutShort("Older versions of the descriptor are not shown."),
    ],
  };
}
