-- The newest and the most seen take places in turn, and so do apps.
SELECT app, name AS release, since, until, of_app
FROM
(
    SELECT
        app, name, since, until, count() OVER (PARTITION BY app) AS of_app,
        least(
            row_number() OVER (PARTITION BY app ORDER BY name = {pinned:String} DESC, since DESC, name DESC),
            row_number() OVER (PARTITION BY app ORDER BY spans DESC, since, name)) AS place
    FROM ($names)
    WHERE name != ''
)
ORDER BY place, app, name
LIMIT {per_app:UInt32} BY app
LIMIT {limit:UInt32}
