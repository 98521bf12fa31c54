-- Every tool or release on record, with how much stands behind it. `spans` is how many were received.
SELECT
    app, name, min(first_seen) AS since, max(last_seen) AS until, sum(received) AS spans,
    max($overlaps) AS in_range
FROM
(
    SELECT app, $name AS name, first_seen, last_seen, $received AS received FROM calls_daily WHERE $filters AND $tool
    UNION ALL
    SELECT app, $name, first_seen, last_seen, toFloat64(events) FROM tool_events_hourly WHERE $filters AND $tool
)
GROUP BY app, name
