title: Fleet
description: Every app and tool at a glance, the worst first. Counts are weighted for sampling.
filtered: true
panels:
  - title: Calls
    style: stat
    size: [4, 4]
    unit: short
    sql: SELECT sum(weight) AS calls FROM calls WHERE $where
  - title: Failure rate
    description: Calls that spend the error budget.
    style: stat
    size: [4, 4]
    unit: percentunit
    limit: 0.01
    sql: SELECT sumIf(weight, spends_budget) / nullIf(sum(weight), 0) AS rate FROM calls WHERE $where
  - title: Deadline misses
    style: stat
    size: [4, 4]
    limit: 1
    sql: SELECT sumIf(weight, outcome = 'deadline_missed') AS misses FROM calls WHERE $where
  - title: Validation failures
    style: stat
    size: [4, 4]
    limit: 1
    sql: SELECT sumIf(weight, validation = 'failed') AS failures FROM calls WHERE $where
  - title: Stale calls
    style: stat
    size: [4, 4]
    limit: 1
    sql: SELECT sumIf(weight, outcome = 'stale') AS stale FROM calls WHERE $where
  - title: Sessions with a failure
    style: stat
    size: [4, 4]
    sql: SELECT uniqIf(session, spends_budget AND session != '') AS sessions FROM calls WHERE $where
  - title: Goals
    description: The completed share of the visits that began each goal in the last hour that can be judged. Empty until the config has a goal.
    style: lines
    size: [24, 6]
    unit: percentunit
    promql:
      "{{app}} / {{goal}} {{env}}": max by (app, env, goal) (toolwatch_goal_completion_ratio)
  - title: Tools
    style: table
    size: [24, 10]
    links:
      This tool: tool?var-app={app}&var-tool={tool}
      Its errors and calls: calls?var-app={app}&var-tool={tool}
    sql: |
      SELECT app, tool, sum(weight) AS calls, sumIf(weight, spends_budget) AS failures, round(100 * failures / calls, 2) AS failed_percent,
        sumIf(weight, outcome = 'deadline_missed') AS missed, sumIf(weight, validation = 'failed') AS invalid,
        sumIf(weight, outcome = 'stale') AS stale, sumIf(weight, outcome = 'handled') AS handled,
        quantileBFloat16WeightedIf(0.95)(duration_ns / 1e6, toUInt64(round(weight * 100)), NOT frozen) AS p95_ms
      FROM calls WHERE $where
      GROUP BY app, tool ORDER BY failures DESC, calls DESC LIMIT 500
  - title: Error budgets
    description: Over the last 30 days to the hour, whatever the time range. Below 0, a tool has had more failures than its target allows.
    style: table
    size: [24, 8]
    links:
      This tool: tool?var-app={app}&var-tool={tool}&var-environment={environment}
    sql: |
      WITH $target AS target
      SELECT app, environment, tool, round(100 * target, 6) AS target_percent, sum(calls) AS all_calls, sumIf(calls, spends_budget) AS failures,
        round(100 * (1 - failures / ((1 - target) * all_calls)), 1) + 0 AS percent_left
      FROM calls_hourly WHERE hour >= toStartOfHour(now() - INTERVAL 30 DAY) AND $chosen
      GROUP BY app, environment, tool ORDER BY percent_left, all_calls DESC LIMIT 500
  - title: Calls by device
    style: bars
    size: [12, 8]
    sql: |
      SELECT $__timeInterval(time) AS at, toString(device) AS series, sum(weight) AS calls
      FROM calls WHERE $where
      GROUP BY at, series ORDER BY at
  - title: Failures by tool
    style: bars
    size: [12, 8]
    sql: |
      SELECT $__timeInterval(time) AS at, concat(app, ' / ', tool) AS series, sum(weight) AS failures
      FROM calls WHERE spends_budget AND $where
      GROUP BY at, series ORDER BY at
  - title: Failed registrations
    description: A tool that fails to register gets no calls, so it shows in no other panel.
    style: table
    size: [24, 6]
    sql: |
      SELECT app, tool, other_attributes['exception.message'] AS error, count() AS failures, max(time) AS last_seen
      FROM spans WHERE record = 'register' AND other_attributes['toolwatch.registration'] = 'failed' AND $where
      GROUP BY app, tool, error ORDER BY failures DESC LIMIT 100
