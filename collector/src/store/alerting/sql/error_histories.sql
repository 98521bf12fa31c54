-- When each error was first seen, and what its tool had done by then.
WITH
    chosen AS
    (
        SELECT environment, tool, error_group, error_group_v1, error_type, release, first_seen
        FROM problems_hourly
        WHERE app = {app:String} AND tool IN {tools:Array(String)} AND error_group IN {groups:Array(UInt64)}
    ),
    -- Release 0.1.0 gave errors other ids. Where it split one error into many, they can be found only by their type.
    inherited AS
    (
        SELECT old.environment AS environment, old.tool AS tool, links.id AS error_group, old.release AS release, old.first_seen AS first_seen
        FROM
        (
            SELECT environment, tool, error_group, error_type, release, first_seen
            FROM problems_hourly
            WHERE app = {app:String} AND tool IN {tools:Array(String)} AND error_group_v1 = 0
        ) AS old
        GLOBAL INNER JOIN
        (
            SELECT tool, error_group AS id, any(error_type) AS type, groupUniqArray(100)(error_group_v1) AS old_ids
            FROM chosen
            WHERE error_group_v1 != 0
            GROUP BY tool, error_group
        ) AS links ON links.tool = old.tool
        WHERE has(links.old_ids, old.error_group) OR (length(links.old_ids) > 1 AND old.error_type = links.type)
    ),
    firsts AS
    (
        SELECT environment, tool, error_group, min(first_seen) AS began, argMin(release, first_seen) AS first_release
        FROM (SELECT environment, tool, error_group, release, first_seen FROM chosen UNION ALL SELECT * FROM inherited)
        GROUP BY environment, tool, error_group
    )
SELECT
    firsts.environment AS environment, firsts.tool AS tool, error_group,
    toUnixTimestamp64Milli(began) AS first,
    toUnixTimestamp64Milli(min(hours.earliest)) AS watched_since,
    toBool(any(first_release) != argMin(hours.release, hours.earliest)) AS came_with_release,
    sumIf(hours.total, hours.latest < began) AS calls_before,
    sumIf(hours.total, hours.latest >= began) AS calls_since
FROM firsts
GLOBAL LEFT JOIN
(
    SELECT environment, tool, release, sum(calls) AS total, min(first_seen) AS earliest, max(last_seen) AS latest
    FROM calls_hourly
    WHERE app = {app:String} AND hour > toDateTime({now:Int64} - 30 * 86400) AND tool IN {tools:Array(String)}
    GROUP BY environment, tool, release, outcome, if(hour > toDateTime({now:Int64} - 2 * 86400), hour, toDateTime(0))
) AS hours ON hours.environment = firsts.environment AND hours.tool = firsts.tool
GROUP BY firsts.environment, firsts.tool, error_group, began
