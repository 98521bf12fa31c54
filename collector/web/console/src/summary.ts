// The figures that describe any set of calls.
import type { Summary, Tool } from "./api";
import { outcomeMix } from "./charts/inline";
import { h } from "./dom";
import { count, duration, percent, plural, sum } from "./format";
import type { Query } from "./url";
import { type Column, figure, type Tile } from "./widgets";

/** A query for a row's calls, narrowed to one more kind. */
export const also = (query: Query, kind: string): Query => ({ ...query, only: [query.only, kind].filter(Boolean).join() });

/** `calls` selects a row's calls. */
export function summaryColumns<Row extends Summary>(calls: (row: Row) => Query): Column<Row>[] {
  const failed = (row: Row) => h("span", row.failures > 0.01 * row.calls ? "bad" : "", percent(row.failures, row.calls));
  return [
    { name: "Calls", kind: "number", cell: (row) => figure(row.calls, calls(row)) },
    { name: "Outcomes", cell: (row) => outcomeMix(row.outcomes) },
    { name: "Failed", kind: "number", hint: "Calls that spent the error budget", cell: (row) => figure(row.failures, also(calls(row), "failed"), failed(row)) },
    { name: "p50", kind: "number", cell: (row) => duration(row.p50_ms) },
    { name: "p95", kind: "number", cell: (row) => duration(row.p95_ms) },
    { name: "p99", kind: "number", cell: (row) => duration(row.p99_ms) },
  ];
}

export function summaryTiles(rows: Tool[], filter: Query): Tile[] {
  const total = (part: (row: Tool) => number) => sum(rows.map(part));
  const of = (calls: number, query: Query, text = count(calls)) => figure(calls, { ...filter, ...query }, text);
  const calls = total((row) => row.calls);
  const ok = total((row) => row.outcomes.ok);
  const failures = total((row) => row.failures);
  const stale = total((row) => row.outcomes.stale);
  return [
    { name: "Calls", value: of(calls, {}), detail: [of(ok, { outcome: "ok" }, percent(ok, calls)), " ended ok"] },
    {
      name: "Failed",
      value: of(failures, { only: "failed" }, percent(failures, calls)),
      detail: [of(failures, { only: "failed" }, plural(failures, "call")), " spent the budget"],
      bad: failures > 0.01 * calls,
    },
    {
      name: "Missed the deadline",
      value: of(total((row) => row.outcomes.deadline_missed), { outcome: "deadline_missed" }),
      detail: [of(total((row) => row.unheard_successes), { only: "late_success,failed" }), " took effect anyway"],
    },
    {
      name: "Bad input",
      value: of(total((row) => row.bad_input), { only: "bad_input" }),
      detail: [of(total((row) => row.accepted_invalid), { validation: "failed", outcome: "ok" }), " accepted by the tool"],
    },
    { name: "Stale", value: of(stale, { outcome: "stale" }), detail: `${percent(stale, calls)} of calls` },
  ];
}
