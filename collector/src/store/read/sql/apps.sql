-- Of too many apps or environments, the longest known are kept.
SELECT
    app,
    arraySort(arrayMap(e -> e.2, arraySlice(arraySort(groupArrayIf((since, toString(environment)), environment != '')), 1, 100))) AS environments,
    toBool(countIf(environment != '') > 100) AS environments_truncated,
    toBool(max(has_call)) AS has_calls,
    toBool(app GLOBAL IN
    (
        SELECT DISTINCT app FROM calls
        WHERE time > now() - INTERVAL 10 MINUTE AND position(resource, '"toolwatch.simulated":"true"') > 0
    )) AS simulated
FROM
(
    SELECT app, environment, min(seen) AS since, max(called) AS has_call
    FROM
    (
        SELECT app, environment, first_seen AS seen, 1 AS called FROM calls_daily
        UNION ALL
        SELECT app, environment, first_seen, 0 FROM tool_events_hourly
        UNION ALL
        SELECT app, environment, toDateTime64(start + INTERVAL 1 DAY, 9, 'UTC'), 0 FROM visits WHERE hours = 24
    )
    GROUP BY app, environment
)
GROUP BY app
ORDER BY min(since), app
LIMIT {limit:UInt32}
