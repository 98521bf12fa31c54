-- A row with no tool counts all of a release's visits. An older SDK sampled call by call, and left no visit whole.
SELECT app, environment, release, tool, sum(stands_for) AS visits, sum(stands_for * stands_for) AS squared, toBool(max(is_partial)) AS sampled_by_call
FROM
(
    SELECT
        app, environment, release, groupUniqArray(500)(toString(tool)) AS tools,
        toFloat64(if(min(visit_weight) = 0, 0, max(visit_weight))) AS stands_for,
        max(weight > 1 AND visit_weight = 1) AS is_partial
    FROM calls
    WHERE $filters AND $user AND session != '' AND ($windows)
    GROUP BY app, environment, release, session
    HAVING min(time) < {settled:Int64} AND min(time) >= fromUnixTimestamp64Nano({from:Int64}, 'UTC')
        AND min(time) >= {starts:Array(Int64)}[indexOf(arrayZip({apps:Array(String)}, {environments:Array(String)}, {names:Array(String)}), (toString(app), toString(environment), toString(release)))]
)
ARRAY JOIN arrayPushBack(tools, '') AS tool
WHERE tool = '' OR ($tool)
GROUP BY app, environment, release, tool
