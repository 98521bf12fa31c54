SELECT user, toUInt64(round(sum(weight))) AS calls, uniqIf(session, session != '') AS visits, max(time) AS last_seen
FROM calls
WHERE user != '' AND (error_group = {error_group:UInt64} OR error_group_v1 = {error_group:UInt64})
    AND $filters AND $tool AND $user AND $in_range
GROUP BY user
ORDER BY calls DESC, last_seen DESC, user
LIMIT {limit:UInt32}
