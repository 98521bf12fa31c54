SELECT
    app, tool, leftPad(lower(hex(error_group)), 16, '0') AS id,
    argMax(outcome, last_seen) AS last_outcome,
    argMax(error_type, last_seen) AS last_type,
    toUInt64(round(sum(calls))) AS total,
    max(last_seen) AS until,
    sumMap(map(intDiv(toInt64(hour), {step:UInt32}) * {step:UInt32}, toFloat64(calls))) AS by_second
FROM ($source_problems)
WHERE error_group != 0 AND if({error_group:UInt64} = 0, has({outcomes:Array(String)}, toString(outcome)), error_group = {error_group:UInt64})
GROUP BY app, tool, error_group
ORDER BY last_outcome NOT IN ('thrown', 'returned_error', 'deadline_missed'), last_outcome = 'handled', total DESC, app, tool, id
LIMIT {limit:UInt32}
