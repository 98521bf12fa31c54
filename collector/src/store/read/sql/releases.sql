SELECT app, release, min(first) AS since, max(last) AS until
FROM
(
    SELECT app, release, min(first_seen) AS first, max(last_seen) AS last FROM calls_daily WHERE $filters GROUP BY app, release
    UNION ALL
    SELECT app, release, min(first_seen), max(last_seen) FROM tool_events_hourly WHERE $filters GROUP BY app, release
)
WHERE release != ''
GROUP BY app, release
ORDER BY app, since DESC, release DESC
LIMIT 1000 BY app
