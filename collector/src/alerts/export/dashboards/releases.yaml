title: Releases
description: Whether a new release is worse than the ones before it.
filtered: true
panels:
  - title: Releases
    style: table
    size: [24, 8]
    links:
      Errors and calls of this release: calls?var-app={app}&var-release={release}
    sql: |
      SELECT app, release, min(time) AS first_in_range, sum(weight) AS calls, uniqIf(session, session != '') AS sessions,
        round(100 * sumIf(weight, spends_budget) / calls, 2) AS failed_percent,
        round(100 * sumIf(weight, validation = 'failed') / calls, 2) AS invalid_percent,
        round(100 * sumIf(weight, outcome = 'stale') / calls, 2) AS stale_percent,
        quantileBFloat16WeightedIf(0.95)(duration_ns / 1e6, toUInt64(round(weight * 100)), NOT frozen) AS p95_ms
      FROM calls WHERE $where
      GROUP BY app, release ORDER BY first_in_range DESC LIMIT 100
  - title: Calls by release
    style: bars
    size: [12, 8]
    sql: |
      SELECT $__timeInterval(time) AS at, concat(app, ' ', release) AS series, sum(weight) AS calls
      FROM calls WHERE $where
      GROUP BY at, series ORDER BY at
  - title: Failures by release
    style: bars
    size: [12, 8]
    sql: |
      SELECT $__timeInterval(time) AS at, concat(app, ' ', release) AS series, sum(weight) AS failures
      FROM calls WHERE spends_budget AND $where
      GROUP BY at, series ORDER BY at
  - title: Failing tools by release
    description: Each tool's failure rate in a release, beside its rate in all the other releases in the time range.
    style: table
    size: [24, 9]
    links:
      This tool in this release: tool?var-app={app}&var-tool={tool}&var-release={release}
    sql: |
      SELECT app, tool, release, calls, failures, round(100 * failures / calls, 2) AS failed_percent,
        round(100 * (sum(failures) OVER same_tool - failures) / nullIf(sum(calls) OVER same_tool - calls, 0), 2) AS percent_in_others
      FROM (
        SELECT app, tool, release, sum(weight) AS calls, sumIf(weight, spends_budget) AS failures
        FROM calls WHERE $where
        GROUP BY app, tool, release
      )
      WINDOW same_tool AS (PARTITION BY app, tool)
      QUALIFY failures > 0
      ORDER BY failed_percent DESC LIMIT 100
