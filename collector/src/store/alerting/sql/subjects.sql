-- The tools that are judged. Anyone with an app's key can invent more, so in each app the longest known come first.
(app, environment, tool) GLOBAL IN
(
    SELECT app, environment, tool
    FROM signals
    WHERE step = 86400 AND start > {oldest:Int64} - 8 * 86400
    GROUP BY app, environment, tool
    HAVING max(last_arrival) >= 1000 * {oldest:Int64}
    ORDER BY min(first_arrival)
    LIMIT 2500 BY app
)
