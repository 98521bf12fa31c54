// How much of each tool's error budget is left.
import { type Budget, type BudgetList, get } from "../api";
import { type Child, h } from "../dom";
import { count } from "../format";
import { searchable } from "../lists";
import { part } from "../parts";
import { NOW, params, SHARED } from "../url";
import { card, cutShort, facts, figure, link, type Page, table } from "../widgets";

const PERIOD = { since: new Date(Date.parse(NOW) - 30 * 86_400_000).toISOString(), until: NOW };
const exact = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 4 });

function left({ remaining }: Budget): Child {
  const meter = h("meter", { min: 0, max: 1, low: 0.25, optimum: 1, value: Math.max(remaining, 0), "aria-hidden": "true" });
  // Rounded down, so that a budget is never shown as whole or unspent when it is not.
  return h("span", "budget", meter, h("span", remaining < 0 ? "bad" : "", `${count(Math.floor(Math.round(remaining * 1e6) / 1e4))}%`));
}

function list({ budgets, truncated }: BudgetList): Child {
  const callsOf = ({ app, environment, tool }: Budget) => ({ ...PERIOD, last: "30d", user: "", app, environment, tool });
  const draw = (rows: Budget[]) =>
    table(
      rows,
      [
        { name: "Tool", kind: "wide", cell: (row) => [link("/tool", callsOf(row), h("code", "", row.tool)), h("small", "", facts(row.app, row.environment))] },
        { name: "Target", kind: "number", hint: "The share of calls that should not fail", cell: (row) => exact.format(row.target) },
        { name: "Calls", kind: "number", cell: (row) => figure(row.calls, callsOf(row)) },
        { name: "Failures", kind: "number", cell: (row) => figure(row.failures, { ...callsOf(row), only: "failed" }) },
        { name: "Allowed", kind: "number", hint: "The failures that the target allows", cell: (row) => count(Math.floor(row.calls * (1 - row.target) + 1e-6)) },
        { name: "Budget left", kind: "number", cell: left },
      ],
      "No tool had a call in these 30 days.",
    );
  const overspent = budgets.filter(({ remaining }) => remaining < 0).length;
  const body = searchable("Search tools", budgets, ({ app, environment, tool }) => `${app} ${environment} ${tool}`, draw);
  return card("Least left first", [body, truncated && cutShort("Filter by app or environment to see other tools.")], `${count(overspent)} of ${count(budgets.length)} overspent`);
}

export function budgetsPage(): Page {
  const budgets = get("budgets", { ...params([...SHARED.filter((name) => name !== "user"), "tool"]), ...PERIOD });
  return { title: "Error budgets", about: "The failures that each tool’s target allows, over the last 30 days", body: part("Least left first", budgets, list) };
}
