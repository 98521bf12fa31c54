SELECT app, asked AS id, uniqIf(session, session != '') AS visits, uniqIf(user, user != '') AS users
FROM
(
    SELECT app, session, user, error_group, error_group_v1
    FROM calls
    WHERE (error_group IN {groups:Array(UInt64)} OR error_group_v1 IN {groups:Array(UInt64)})
        AND tool IN {tools:Array(String)} AND $filters AND $user AND $in_range
)
ARRAY JOIN [error_group, error_group_v1] AS asked
WHERE asked IN {groups:Array(UInt64)}
GROUP BY app, asked
