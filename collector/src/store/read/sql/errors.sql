-- Apps take places in turn, so that one app's flood cannot hide another's errors.
SELECT * EXCEPT (doubtful, mildness)
FROM
(
    SELECT
        app, tool, leftPad(lower(hex(error_group)), 16, '0') AS id,
        argMax(outcome, last_seen) AS last_outcome,
        argMax(error_type, last_seen) AS last_type,
        toUInt64(round(sum(calls))) AS total,
        max(last_seen) AS until,
        sumMap(map(intDiv(toInt64(hour), {step:UInt32}) * {step:UInt32}, toFloat64(calls))) AS by_second,
        $doubtful AS doubtful,
        multiIf(last_outcome IN ('thrown', 'returned_error', 'deadline_missed'), 0, last_outcome = 'handled', 2, 1) AS mildness,
        arrayFirst(it -> it.1 = app AND it.2 = error_group, {ended:Array(Tuple(String, UInt64, UInt64))}).3 AS ended,
        row_number() OVER (ORDER BY doubtful, ended DESC, mildness, total DESC, app, tool, id) AS rank
    -- An id of the first fingerprint names every call that it would have given that id.
    FROM (SELECT * REPLACE (if(error_group_v1 != 0 AND error_group_v1 = {error_group:UInt64}, error_group_v1, error_group) AS error_group) FROM ($source_problems))
    WHERE error_group != 0 AND $searched AND if({error_group:UInt64} = 0, has({outcomes:Array(String)}, toString(outcome)), error_group = {error_group:UInt64})
    GROUP BY app, tool, error_group
    HAVING $has_status
)
ORDER BY row_number() OVER (PARTITION BY app ORDER BY rank), rank
LIMIT {skip:UInt32}, {limit:UInt32}
