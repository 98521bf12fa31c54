// The figures that describe any set of calls.
import type { Summary } from "./api";
import { outcomeMix } from "./charts/inline";
import { h } from "./dom";
import { compact, count, duration, percent, plural, sum } from "./format";
import { href, type Query } from "./url";
import type { Column, Tile } from "./widgets";

export const summaryColumns: Column<Summary>[] = [
  { name: "Calls", kind: "number", cell: (row) => count(row.calls) },
  { name: "Outcomes", cell: (row) => outcomeMix(row.outcomes) },
  {
    name: "Failed",
    kind: "number",
    hint: "Calls that spent the error budget",
    cell: (row) => h("span", row.failures > 0.01 * row.calls ? "bad" : "", percent(row.failures, row.calls)),
  },
  { name: "p50", kind: "number", cell: (row) => duration(row.p50_ms) },
  { name: "p95", kind: "number", cell: (row) => duration(row.p95_ms) },
  { name: "p99", kind: "number", cell: (row) => duration(row.p99_ms) },
];

export function summaryTiles(rows: (Summary & { late_successes: number })[], filter: Query): Tile[] {
  const total = (part: (row: (typeof rows)[number]) => number) => sum(rows.map(part));
  const calls = total((row) => row.calls);
  const failures = total((row) => row.failures);
  const stale = total((row) => row.outcomes.stale);
  const to = (query: Query) => href("/calls", { ...filter, ...query });
  return [
    { name: "Calls", value: calls < 100_000 ? count(calls) : compact(calls), detail: `${percent(total((row) => row.outcomes.ok), calls)} ended ok`, to: to({}) },
    {
      name: "Failed",
      value: percent(failures, calls),
      detail: `${plural(failures, "call")} spent the budget`,
      bad: failures > 0.01 * calls,
      to: href("/errors", { ...filter, outcome: "thrown,returned_error,deadline_missed" }),
    },
    {
      name: "Missed the deadline",
      value: count(total((row) => row.outcomes.deadline_missed)),
      detail: `${count(total((row) => row.late_successes))} took effect anyway`,
      to: to({ outcome: "deadline_missed" }),
    },
    {
      name: "Bad input",
      value: count(total((row) => row.validation_failures)),
      detail: `${count(total((row) => row.accepted_invalid))} accepted by the tool`,
      to: to({ validation: "failed" }),
    },
    { name: "Stale", value: count(stale), detail: `${percent(stale, calls)} of calls`, to: to({ outcome: "stale" }) },
  ];
}
