-- The errors whose latest status is `ignored`, and when that was set.
SELECT app, error_group, any(tool) AS its_tool, max(time) AS at
FROM error_statuses
GROUP BY app, error_group
HAVING argMax(status, (time, status)) = 'ignored'
