-- The record may have come in another request, whose clock was corrected by another amount.
concat(trace_id, span_id) GLOBAL IN
(
    SELECT concat(trace_id, parent_span_id)
    FROM spans
    WHERE record = 'late_result' AND $app AND $tool
        AND time >= fromUnixTimestamp64Nano({from:Int64}, 'UTC') - INTERVAL 1 HOUR
        AND other_attributes['toolwatch.late.outcome'] = 'ok' AND other_attributes['toolwatch.read_only'] != 'true'
)
