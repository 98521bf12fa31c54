-- When each release first appeared, which is what makes one newer than another.
SELECT app, release, min(first_seen) AS released
FROM
(
    SELECT app, release, first_seen FROM calls_daily WHERE $app
    UNION ALL
    SELECT app, release, first_seen FROM tool_events_hourly WHERE $app
)
GROUP BY app, release
