-- For each tool, the release and error type that lead among the rows of one signal.
-- `time` is a call's start, so the bound on it leaves half an hour for the call to run and arrive.
SELECT
    environment, tool, version AS release, type AS error_type,
    topK(1)(message)[1] AS message_text,
    -- These two cover every error, not only the leading one.
    uniqMerge(uniqState(visit)) OVER (PARTITION BY environment, tool) AS visits,
    toUnixTimestamp64Milli(min(min(time)) OVER (PARTITION BY environment, tool)) AS first_call
FROM
(
    SELECT
        time, environment, tool, release AS version, toFloat64(weight) AS share, session, device, trace_id, span_id, duration_ns, extra,
        if(error_type = '' AND bad_input, validation_keyword, toString(error_type)) AS type,
        if(error_message = '' AND bad_input, concat('input fails "', validation_keyword, '" at ', validation_pointer), error_message) AS message,
        toString(outcome) AS result, spends_budget, validation = 'failed' AS bad_input, frozen, result_empty, error_group,
        NOT frozen AND deadline_ms > 0 AND duration_ns > deadline_ms * 800000 AS near_deadline
    FROM calls
    WHERE NOT {registrations:Bool} AND app = {app:String} AND tool IN {tools:Array(String)} AND NOT late
        AND time > toDateTime({from:Int64} - 1800) AND NOT ($is_ignored)

    UNION ALL

    SELECT
        time, environment, tool, release, 1., session, device, trace_id, span_id, duration_ns, extra,
        other_attributes['error.type'], other_attributes['exception.message'], 'refused', false, false, false, false, 0, false
    FROM spans
    WHERE {registrations:Bool} AND app = {app:String} AND tool IN {tools:Array(String)} AND NOT late
        AND time > toDateTime({from:Int64} - 1800) AND record = 'register' AND other_attributes['toolwatch.registration'] = 'failed'
)
ARRAY JOIN [if(session = '' OR device = 'server' OR environment = 'synthetic', cityHash64(trace_id, span_id), cityHash64(session))] AS visit
WHERE notEmpty($signals)
    AND toFloat64(time) + duration_ns / 1e9 + if(extra = '', 0, JSONExtractInt(extra, 'delay')) >= {from:Int64}
    AND ({group:UInt64} = 0 OR error_group = {group:UInt64})
    AND ({only_release:String} = '' OR version = {only_release:String})
GROUP BY environment, tool, version, type
ORDER BY sum(share) DESC, version, type
LIMIT 1 BY environment, tool
