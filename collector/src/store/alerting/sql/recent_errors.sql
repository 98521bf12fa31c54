-- The errors that spent the budget since the start of yesterday. Group 1 stands for all those past the cap.
SELECT
    app, environment, tool, error_group,
    sum(amount) AS calls, uniqCombinedMerge(12)(visits) AS visit_count, max(last_arrival) AS last
FROM signals
WHERE step = 86400 AND start > {oldest:Int64} - 86400 AND spends_budget AND error_group > 1 AND NOT late
    AND NOT ($is_ignored) AND $subjects
GROUP BY app, environment, tool, error_group
ORDER BY least(visit_count, 3) DESC, min(first_arrival) DESC
LIMIT 20 BY app, environment, tool
