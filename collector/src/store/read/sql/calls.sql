-- The rows are chosen by their keys alone, so that only their own stacks and attributes are read.
SELECT
    time, lower(hex(c.trace_id)) AS trace, lower(hex(c.span_id)) AS span,
    app, environment, release, tool, outcome, validation, duration_ns / 1e6 AS duration_ms,
    device, session, user, language, client, path, weight, spends_budget AS failed, error_type, error_message,
    if(c.error_group = 0, '', leftPad(lower(hex(c.error_group)), 16, '0')) AS error_group_hex,
    attributes
FROM calls AS c
WHERE (c.app, c.tool, c.time, c.span_id, c.trace_id) GLOBAL IN
(
    SELECT app, tool, time, span_id, trace_id
    FROM calls
    WHERE $selected AND $in_range
        AND ({after_ids:String} = '' OR time < fromUnixTimestamp64Nano({after_time:Int64}, 'UTC')
            OR concat(span_id, trace_id) < unhex({after_ids:String}))
    -- Ordered by the bare column, ClickHouse would read `time` first, and for every row while few match.
    ORDER BY toUnixTimestamp64Nano(time) DESC, span_id DESC, trace_id DESC
    LIMIT {limit:UInt32}
) AND $in_range
ORDER BY time DESC, span_id DESC, trace_id DESC
LIMIT {limit:UInt32}
