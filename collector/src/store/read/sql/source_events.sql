-- The rows of tool_events_hourly for exactly the range.
SELECT hour, app, environment, tool, release, device, CAST(e.event, 'String') AS event, fingerprint, scoped, events, first_seen, last_seen
FROM tool_events_hourly AS e
WHERE $filters AND $tool AND $whole_hours
UNION ALL
SELECT
    toStartOfHour(toDateTime(time, 'UTC')) AS hour,
    app, environment, tool, release, device,
    multiIf(
        record = 'late_result' AND other_attributes['toolwatch.late.outcome'] != 'ok', 'late_failure',
        record = 'late_result' AND other_attributes['toolwatch.read_only'] = 'true', 'late_read',
        record = 'late_result', 'late_success',
        other_attributes['toolwatch.registration'] IN ('failed', 'unmonitored', 'unlisted'), other_attributes['toolwatch.registration'],
        'registered') AS event,
    $fingerprint AS fingerprint,
    other_attributes['toolwatch.scoped'] = 'true' AS scoped,
    count() AS events,
    min(time) AS first_seen,
    max(time) AS last_seen
FROM spans
WHERE record IN ('register', 'late_result') AND tool != '' AND $filters AND $tool AND $edges
GROUP BY hour, app, environment, tool, release, device, event, fingerprint, scoped
