/** The API requests of each page of the console, for a range. */
export async function pagesOf(collector) {
  const [call] = (await collector.api("/api/v1/calls?until=14d&limit=1")).calls;
  const [error] = (await collector.api("/api/v1/errors?since=24h")).errors;
  const tool = "app=shop&tool=tool_0";
  const filtered = (...routes) => (since) => ["apps", "status", ...["choices?", ...routes].map((route) => `${route}&${since}`)];
  return {
    Overview: filtered("tools?", "series?latency=false", "visits?", "incidents?"),
    Tool: filtered(`tool?${tool}`, `series?${tool}`, `errors?${tool}&limit=5`),
    Errors: filtered("errors?"),
    Error: filtered(`errors/${error.group}?app=${error.app}`),
    "Errors by visits ended": filtered("errors?sort=visits_ended"),
    Goals: filtered("goals?"),
    Paths: filtered("paths?"),
    Calls: filtered("calls?", "calls/count?"),
    "Calls, no match": filtered("calls?outcome=stale&validation=coerced", "calls/count?outcome=stale&validation=coerced"),
    Releases: filtered("releases?limit=5"),
    Findings: filtered("findings?"),
    Budgets: filtered("budgets?"),
    Trace: () => ["apps", `traces/${call.trace_id}`],
    Session: () => ["apps", `sessions/${call.session}`],
  };
}
