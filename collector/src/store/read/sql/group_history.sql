-- Every row of problems_hourly that belongs to one of {groups}, under that group's id. A group's past
-- includes what release 0.1.0 stored under the first fingerprint of any of its calls.
SELECT app, asked AS error_group, environment, release, calls, first_seen, last_seen
FROM
(
    SELECT app, asked, environment, release, calls, first_seen, last_seen
    FROM problems_hourly
    ARRAY JOIN [error_group, error_group_v1] AS asked
    WHERE $filters AND $tool AND asked IN {groups:Array(UInt64)}
    UNION ALL
    SELECT app, heir, environment, release, calls, first_seen, last_seen
    FROM
    (
        SELECT app, error_group AS ancestor, environment, release, calls, first_seen, last_seen
        FROM problems_hourly
        WHERE $filters AND $tool AND error_group_v1 = 0
    ) AS old
    GLOBAL INNER JOIN
    (
        SELECT DISTINCT app, error_group_v1 AS ancestor, error_group AS heir
        FROM problems_hourly
        WHERE $app AND $tool AND error_group IN {groups:Array(UInt64)} AND error_group_v1 != 0
    ) AS heirs USING (app, ancestor)
)
