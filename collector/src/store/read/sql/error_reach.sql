SELECT app, asked AS id, uniqIf(session, session != '') AS visits, uniqIf(user, user != '') AS users
FROM calls
ARRAY JOIN [error_group, error_group_v1] AS asked
WHERE outcome != 'ok' AND asked IN {groups:Array(UInt64)}
    AND $filters AND $tool AND $user AND $in_range
GROUP BY app, asked
