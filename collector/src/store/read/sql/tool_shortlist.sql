-- The most seen and the longest known take places in turn, and so do apps: a flood has to outdo
-- a tool on both counts, and can never take another app's places.
SELECT app, tool, cityHash64(app, tool) AS id, toBool(doubtful) AS is_doubtful, of_app
FROM
(
    SELECT
        app, tool, doubtful, count() OVER (PARTITION BY app) AS of_app,
        least(
            row_number() OVER (PARTITION BY app ORDER BY pinned DESC, doubtful, spans DESC, since, tool),
            row_number() OVER (PARTITION BY app ORDER BY pinned DESC, doubtful, since, spans DESC, tool)) AS place
    FROM
    (
        SELECT
            app, name AS tool, since, spans, $doubtful AS doubtful,
            tool IN ('__overflow__', {wanted:String}) OR has({pinned:Array(Tuple(String, String))}, (toString(app), toString(tool))) AS pinned
        FROM ($names)
        WHERE in_range
    )
)
ORDER BY place, app, tool
LIMIT {per_app:UInt32} BY app
LIMIT {limit:UInt32}
