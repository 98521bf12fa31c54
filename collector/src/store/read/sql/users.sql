SELECT user, toUInt64(round(sum(weight))) AS calls, toUInt64(round(sumIf(weight, spends_budget))) AS failures
FROM calls
WHERE $filters AND $tool AND $user AND $in_range AND user != ''
GROUP BY user
ORDER BY failures DESC, calls DESC, user
LIMIT {limit:UInt32}
