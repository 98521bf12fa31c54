-- Within an app, the newest and the most seen take places in turn. So do apps.
SELECT app, environment, release, since, until, of_app
FROM
(
    SELECT
        app, environment, release, min(first) AS since, max(last) AS until, count() OVER (PARTITION BY app) AS of_app,
        least(
            row_number() OVER (PARTITION BY app ORDER BY release IN {pinned:Array(String)} DESC, since DESC, release DESC),
            row_number() OVER (PARTITION BY app ORDER BY sum(spans) DESC, since, release)) AS place
    FROM
    (
        SELECT app, environment, release, min(first_seen) AS first, max(last_seen) AS last, sum($received) AS spans
        FROM calls_daily WHERE $app GROUP BY app, environment, release
        UNION ALL
        SELECT app, environment, release, min(first_seen), max(last_seen), toFloat64(sum(events))
        FROM tool_events_hourly WHERE $app GROUP BY app, environment, release
    )
    WHERE release != ''
    GROUP BY app, environment, release
)
ORDER BY place, app, release
LIMIT {per_app:UInt32} BY app
LIMIT {limit:UInt32}
