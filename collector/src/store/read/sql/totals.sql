SELECT
    app, tool, grouped_by,
    $key AS key,
    sum(calls) AS total,
    sumResample(0, 9, 1)(calls, toInt8(outcome)) AS by_outcome,
    sumIf(calls, spends_budget) AS failures,
    sumIf(calls, $harmful) AS harm,
    sumIf(calls, $bad_input) AS bad_input,
    sumIf(calls, validation = 'failed') AS validation_failures,
    sumIf(calls, validation = 'failed' AND outcome = 'ok') AS accepted_invalid,
    arrayMap(q -> if(isFinite(q), toFloat64(q), NULL), $percentiles) AS percentiles,
    topKWeighted(1)(longest_deadline_ms, toUInt64(calls))[1] AS deadline_ms,
    sumIf(is_error_calls, device = 'glasses') AS glasses_is_error,
    sumIf(non_text_calls, device = 'glasses') AS glasses_non_text,
    sum(home_calls) AS home,
    sum(away_calls) AS away,
    sumIf(home_calls, outcome IN ('thrown', 'returned_error', 'deadline_missed', 'handled')) AS home_failures,
    sumIf(away_calls, outcome IN ('thrown', 'returned_error', 'deadline_missed', 'handled')) AS away_failures
FROM ($source_calls)
ARRAY JOIN {groupings:Array(String)} AS grouped_by
WHERE grouped_by != 'release' OR empty({releases:Array(String)}) OR has({releases:Array(String)}, release)
GROUP BY app, tool, grouped_by, key
ORDER BY total DESC, app, tool, key
LIMIT {limit:UInt32}
