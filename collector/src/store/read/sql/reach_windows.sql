-- For each release, the latest hours that hold enough of its calls.
SELECT app, environment, release, toInt64(min(hour)) AS first, toInt64(max(hour)) + 3600 AS last
FROM
(
    SELECT
        app, environment, release, hour,
        sum(sum($received)) OVER (PARTITION BY app, environment, release ORDER BY hour DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS later
    FROM calls_hourly
    WHERE $filters AND $chosen AND hour >= intDiv({from:Int64}, 3600000000000) * 3600 AND hour < {settled:Int64}
    GROUP BY app, environment, release, hour
)
WHERE later < {enough:UInt32}
GROUP BY app, environment, release
