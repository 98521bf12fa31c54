SELECT DISTINCT hex(trace_id)
FROM
(
    SELECT trace_id FROM calls WHERE session = {session:String}
    UNION ALL
    SELECT trace_id FROM spans WHERE session = {session:String}
)
