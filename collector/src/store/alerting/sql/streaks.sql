-- The failures that arrived after a tool's last success, newest first.
WITH
    maxIf(last_arrival, result IN ('ok', 'handled')) AS last_success,
    arrayMap(entry -> (4398046511104 - toInt64(bitShiftRight(entry, 20)), entry % 1048576), groupArraySortedMerge(32)(latest)) AS failures,
    arrayFilter(failure -> failure.1 > last_success, failures) AS streak
SELECT
    app, environment, tool,
    arrayMap(failure -> toInt64(failure.1), streak) AS arrivals,
    arrayMap(failure -> toUInt32(failure.2), streak) AS visit_hashes
FROM signals
WHERE step = 300 AND start >= {oldest:Int64} AND NOT (spends_budget AND $is_ignored) AND $subjects
GROUP BY app, environment, tool
HAVING notEmpty(streak)
