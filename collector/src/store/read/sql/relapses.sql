-- Where resolved errors have come back. Without releases only time can tell. A call is dated by its start, on another
-- clock, so one that began just before the resolve counts too, unless it was already stored.
SELECT
    app, environment, tool, error_group, release, sum(calls) AS amount,
    if(release = '', greatest(min(first_seen), any(chosen_at)), min(first_seen)) AS first,
    max(last_seen) AS last, any(chosen_at) AS resolved
FROM
(
    SELECT app, environment, tool, asked AS error_group, release, calls, first_seen, last_seen
    FROM
    (
        SELECT app, environment, tool, asked, release, calls, first_seen, last_seen
        FROM problems_hourly
        ARRAY JOIN arrayDistinct([error_group, error_group_v1]) AS asked
        WHERE $app AND (app, tool) GLOBAL IN (SELECT app, tool FROM error_statuses WHERE $app AND status = 'resolved')
    )
) AS failed
GLOBAL INNER JOIN (SELECT * EXCEPT tool FROM ($statuses) WHERE chosen = 'resolved') AS fixed USING (app, error_group)
GLOBAL LEFT JOIN ($shipped) AS shipped USING (app, release)
WHERE if(release != '',
    released > newest_known AND NOT has(known_in, release),
    last_seen > greatest(known_until, chosen_at - INTERVAL 2 SECOND)
        AND (app, tool) GLOBAL NOT IN (SELECT DISTINCT app, tool FROM calls_daily WHERE $app AND release != ''))
GROUP BY app, environment, tool, error_group, release
