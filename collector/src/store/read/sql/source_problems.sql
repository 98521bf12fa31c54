-- The rows of problems_hourly for exactly the range.
SELECT
    hour, app, environment, tool, release, device, outcome, error_group, error_group_v1, error_type, field, keyword,
    bad_input, calls, first_seen, last_seen
FROM problems_hourly
WHERE $filters AND $tool AND $whole_hours
UNION ALL
SELECT
    toStartOfInterval(toDateTime(time, 'UTC'), toIntervalSecond({grain:UInt32})) AS hour,
    app, environment, tool, release, device, outcome, error_group, error_group_v1, error_type,
    $field AS field,
    validation_keyword AS keyword,
    validation = 'failed' AS bad_input,
    sum(weight) AS calls,
    min(time) AS first_seen,
    max(time) AS last_seen
FROM calls
WHERE (outcome != 'ok' OR validation = 'failed') AND $filters AND $tool AND $edges
GROUP BY hour, app, environment, tool, release, device, outcome, error_group, error_group_v1, error_type, field, keyword, bad_input
