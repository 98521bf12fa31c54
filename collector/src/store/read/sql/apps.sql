SELECT
    app,
    arraySort(groupUniqArrayIf(100)(toString(environment), environment != '')) AS environments,
    toBool(max(called)) AS has_calls,
    toBool(app GLOBAL IN
    (
        SELECT DISTINCT app FROM calls
        WHERE time > now() - INTERVAL 10 MINUTE AND position(resource, '"toolwatch.simulated":"true"') > 0
    )) AS simulated
FROM
(
    SELECT DISTINCT app, environment, 1 AS called FROM calls_daily
    UNION ALL
    SELECT DISTINCT app, environment, 0 FROM tool_events_hourly
    UNION ALL
    SELECT DISTINCT app, environment, 0 FROM visits WHERE hours = 24
)
GROUP BY app
ORDER BY app
LIMIT 1000
