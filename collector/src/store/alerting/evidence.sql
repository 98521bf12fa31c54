SELECT
    CAST(version, 'String') AS release,
    CAST(type, 'String') AS error_type,
    topK(1)(message)[1] AS error_message,
    -- Sessions hit by any error, not only by the leading one.
    uniqIfMerge(uniqIfState(session, session != '')) OVER () AS sessions
FROM
(
    SELECT release AS version, session, toFloat64(weight) AS share,
        if(error_type = '' AND validation = 'failed', validation_keyword, toString(error_type)) AS type,
        if(error_message = '' AND validation = 'failed', concat('input fails "', validation_keyword, '" at ', validation_pointer), error_message) AS message
    FROM calls
    WHERE app = {app:String} AND environment = {environment:String} AND tool = {tool:String} AND NOT late
        AND time > now() - {window:UInt32} - 1800
        AND {age} < {window:UInt32}
        AND multiIf(
            {signal:String} = 'failures', spends_budget,
            {signal:String} = 'misses', outcome = 'deadline_missed',
            {signal:String} = 'near_deadline', NOT frozen AND deadline_ms > 0 AND duration_ns > deadline_ms * 800000,
            {signal:String} = 'validation_failures', validation = 'failed',
            toString(outcome) = {signal:String})

    UNION ALL

    SELECT release, session, 1., other_attributes['error.type'], other_attributes['exception.message']
    FROM spans
    WHERE {signal:String} = 'failed_registrations' AND record = 'register' AND other_attributes['toolwatch.registration'] = 'failed'
        AND app = {app:String} AND environment = {environment:String} AND tool = {tool:String} AND NOT late
        AND time > now() - {window:UInt32} - 1800
        AND {age} < {window:UInt32}
)
GROUP BY version, type
ORDER BY sum(share) DESC, version, type
LIMIT 1
