SELECT
    field, keyword,
    toUInt64(round(sumIf(calls, outcome = 'ok'))) AS accepted,
    toUInt64(round(sumIf(calls, outcome = 'invalid_input'))) AS refused,
    toUInt64(round(sumIf(calls, outcome NOT IN ('ok', 'invalid_input')))) AS other
FROM ($source_problems)
WHERE bad_input
GROUP BY field, keyword
ORDER BY sum(calls) DESC, field, keyword
LIMIT {limit:UInt32}
