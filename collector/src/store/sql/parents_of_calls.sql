SELECT DISTINCT trace_id, toFixedString(if(length(parent_span_id) = 8, parent_span_id, ''), 8) AS parent
FROM calls
WHERE time > now() - INTERVAL 1 HOUR AND length(parent_span_id) = 8
    AND trace_id IN (SELECT toFixedString(unhex(arrayJoin({traces:Array(String)})), 16))
LIMIT 100000
