SELECT
    time, lower(hex(trace_id)) AS trace, session, release, device, duration_ns / 1e6 AS duration_ms
FROM spans
WHERE record = 'late_result' AND $filters AND $tool AND $user AND $in_range
    AND other_attributes['toolwatch.late.outcome'] = 'ok' AND other_attributes['toolwatch.read_only'] != 'true'
ORDER BY time DESC
LIMIT {limit:UInt32}
