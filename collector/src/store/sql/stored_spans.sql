-- A retry's corrected time differs from the first copy's by the difference in their transit.
SELECT concat(lower(hex(trace_id)), lower(hex(span_id)), app)
FROM {table}
WHERE toDate(time) IN (SELECT toDate(arrayJoin([{days}]) + arrayJoin([-1, 0, 1])))
    AND time BETWEEN toDateTime({from} - 600, 'UTC') AND toDateTime({to} + 600, 'UTC')
    AND reinterpretAsUInt64(span_id) GLOBAL IN {ids}
