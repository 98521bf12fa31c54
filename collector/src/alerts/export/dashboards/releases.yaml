title: Releases
description: Whether a new release is worse than the one that it replaced.
filtered: true
panels:
  - title: Releases
    style: table
    size: [24, 8]
    links:
      Errors and calls of this release: calls?var-app={app}&var-environment={environment}&var-release={release}
    sql: |
      SELECT app, environment, release, min(time) AS first_in_range, sum(weight) AS calls, uniqIf(session, session != '') AS sessions,
        round(100 * sumIf(weight, spends_budget) / calls, 2) AS failed_percent,
        round(100 * sumIf(weight, validation = 'failed' OR outcome = 'invalid_input') / calls, 2) AS invalid_percent,
        round(100 * sumIf(weight, outcome = 'stale') / calls, 2) AS stale_percent,
        quantileBFloat16WeightedIf(0.95)(duration_ns / 1e6, toUInt64(round(weight * 100)), NOT frozen) AS p95_ms
      FROM calls WHERE $where
      GROUP BY app, environment, release ORDER BY first_in_range DESC LIMIT 100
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
    description: Each tool's failure rate in a release, beside its rate in the release that it replaced in the same environment. That is the one with the most calls in the last ten busy minutes before it came, within the time range.
    style: table
    size: [24, 9]
    links:
      This tool in this release: tool?var-app={app}&var-environment={environment}&var-tool={tool}&var-release={release}
    sql: |
      WITH
        rates AS (
          SELECT app, environment, tool, release, sum(weight) AS calls, sumIf(weight, spends_budget) AS failures,
            uniqIf(session, spends_budget AND session != '') AS failing_sessions
          FROM calls WHERE $where
          GROUP BY app, environment, tool, release
        ),
        minutes AS (
          SELECT app, environment, release, min(time) AS began, count() AS spans
          FROM calls WHERE release != '' AND $where
          GROUP BY app, environment, release, toStartOfMinute(time)
        ),
        lineage AS (
          SELECT app, environment, release, argMin(busiest, began) AS previous
          FROM (
            SELECT app, environment, release, began, topKWeighted(1)(toString(release), spans) OVER earlier AS busiest
            FROM minutes
            WINDOW earlier AS (PARTITION BY app, environment ORDER BY began ROWS BETWEEN 10 PRECEDING AND 1 PRECEDING)
          )
          GROUP BY app, environment, release
        )
      SELECT new.app AS app, new.environment AS environment, new.tool AS tool, new.release AS release, new.calls AS calls,
        new.failures AS failures, new.failing_sessions AS failing_sessions, round(100 * new.failures / new.calls, 2) AS failed_percent,
        new.replaced AS replaced, round(100 * old.failures / nullIf(old.calls, 0), 2) AS percent_before
      FROM (SELECT rates.*, previous[1] AS replaced FROM rates GLOBAL LEFT JOIN lineage USING (app, environment, release)) AS new
      GLOBAL LEFT JOIN (SELECT * FROM rates WHERE release != '') AS old
        ON old.app = new.app AND old.environment = new.environment AND old.tool = new.tool AND old.release = new.replaced
      WHERE new.failures > 0
      ORDER BY failed_percent DESC LIMIT 100
