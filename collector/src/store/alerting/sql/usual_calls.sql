-- The calls an hour that each app had around this time a week ago or, if it is younger than that, a day ago.
WITH
    toDateTime({now:Int64}, 'UTC') AS now,
    (ago -> least(
        sumIf(calls, hour = toStartOfHour(now - ago - 1800)),
        sumIf(calls, hour = toStartOfHour(now - ago + 1800)))) AS calls_around
SELECT app, environment, if(min(first_seen) < now - 7 * 86400 - 1800, calls_around(7 * 86400), calls_around(86400)) AS usual
FROM calls_hourly
WHERE hour > now - 8 * 86400
GROUP BY app, environment
HAVING min(first_seen) < now - 86400 - 1800
