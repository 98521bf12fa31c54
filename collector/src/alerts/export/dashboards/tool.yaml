title: Tool
description: One tool's outcomes, latency, bad input and stale calls.
filtered: true
panels:
  - title: Outcomes
    style: bars
    size: [12, 9]
    sql: |
      SELECT $__timeInterval(time) AS at, toString(outcome) AS series, sum(weight) AS calls
      FROM calls WHERE $where
      GROUP BY at, series ORDER BY at
  - title: Share of calls that went wrong
    style: lines
    size: [12, 9]
    unit: percentunit
    sql: |
      SELECT $__timeInterval(time) AS at,
        sumIf(weight, spends_budget) / sum(weight) AS failed,
        sumIf(weight, outcome = 'handled') / sum(weight) AS handled,
        sumIf(weight, validation = 'failed' OR outcome = 'invalid_input') / sum(weight) AS invalid,
        sumIf(weight, outcome = 'stale') / sum(weight) AS stale
      FROM calls WHERE $where
      GROUP BY at ORDER BY at
  - title: Latency heat map
    description: The top two rows mark each call's own deadline. Calls that spanned a page freeze are left out.
    style: heatmap
    size: [12, 9]
    sql: |
      WITH outcome = 'deadline_missed' AS missed, deadline_ms > 0 AND duration_ns > deadline_ms * 800000 AS near,
        if(missed OR near, -1, duration_ns / 1e9) AS seconds
      SELECT $__timeInterval(time) AS at,
        sumIf(weight, seconds >= 0 AND seconds < 0.1) AS "under 0.1 s",
        sumIf(weight, seconds >= 0.1 AND seconds < 0.2) AS "0.1 to 0.2 s",
        sumIf(weight, seconds >= 0.2 AND seconds < 0.5) AS "0.2 to 0.5 s",
        sumIf(weight, seconds >= 0.5 AND seconds < 1) AS "0.5 to 1 s",
        sumIf(weight, seconds >= 1 AND seconds < 2) AS "1 to 2 s",
        sumIf(weight, seconds >= 2 AND seconds < 5) AS "2 to 5 s",
        sumIf(weight, seconds >= 5) AS "5 s or more",
        sumIf(weight, near AND NOT missed) AS "over 80% of deadline",
        sumIf(weight, missed) AS "PAST DEADLINE"
      FROM calls WHERE NOT frozen AND $where
      GROUP BY at ORDER BY at WITH FILL STEP $__interval_s
  - title: Latency against the deadline
    description: The deadline is the one that most calls had.
    style: lines
    size: [12, 9]
    unit: ms
    sql: |
      WITH quantilesBFloat16Weighted(0.5, 0.95, 0.99)(duration_ns / 1e6, toUInt64(round(weight * 100))) AS quantiles
      SELECT $__timeInterval(time) AS at, quantiles[1] AS p50, quantiles[2] AS p95, quantiles[3] AS p99,
        nullIf(topK(1)(deadline_ms)[1], 0) AS deadline
      FROM calls WHERE NOT frozen AND $where
      GROUP BY at ORDER BY at
  - title: Validation failures by field
    description: An accepted call broke the schema and still ended ok. The row with no field and no keyword holds the calls that only the app called invalid.
    style: table
    size: [12, 8]
    sql: |
      SELECT tool, validation_pointer AS field, validation_keyword AS keyword, sum(weight) AS calls,
        sumIf(weight, outcome = 'ok') AS accepted
      FROM calls WHERE (validation = 'failed' OR outcome = 'invalid_input') AND $where
      GROUP BY tool, field, keyword ORDER BY calls DESC LIMIT 100
  - title: Stale calls by route
    style: table
    size: [12, 8]
    sql: |
      SELECT tool, if(route = '', path, route) AS called_on, topK(1)(registered_path)[1] AS mostly_registered_on, sum(weight) AS calls
      FROM calls WHERE outcome = 'stale' AND $where
      GROUP BY tool, called_on ORDER BY calls DESC LIMIT 100
  - title: Late results
    description: Calls that settled after their deadline. If one succeeded and is not read-only, it happened anyway. On the glasses the wearer had by then heard that it failed; on other devices the agent still got the answer.
    style: table
    size: [24, 6]
    sql: |
      SELECT tool, toString(device) AS on_device, other_attributes['toolwatch.late.outcome'] AS ended_as, other_attributes['toolwatch.read_only'] AS read_only,
        count() AS calls, max(duration_ns) / 1e6 AS slowest_ms
      FROM spans WHERE record = 'late_result' AND $where
      GROUP BY tool, on_device, ended_as, read_only ORDER BY calls DESC LIMIT 100
