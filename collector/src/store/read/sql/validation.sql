-- No rollup knows a crash from a refusal, so crashes come from the raw rows.
SELECT
    field, keyword,
    toUInt64(round(sumIf(amount, ending = 'ok'))) AS accepted,
    toUInt64(round(greatest(0, sumIf(amount, ending = 'invalid_input') - sumIf(amount, ending = 'crashed')))) AS refused,
    toUInt64(round(sumIf(amount, ending = 'crashed'))) AS crashed,
    arraySort(groupUniqArrayIf(5)(thrown, thrown != '')) AS crash_types,
    toUInt64(round(sumIf(amount, ending NOT IN ('ok', 'invalid_input', 'crashed')))) AS other
FROM
(
    SELECT toString(p.field) AS field, toString(p.keyword) AS keyword, toString(outcome) AS ending, '' AS thrown, toFloat64(calls) AS amount
    FROM ($source_problems) AS p
    WHERE bad_input OR outcome = 'invalid_input'
    UNION ALL
    SELECT $field, validation_keyword, 'crashed', $thrown_type, toFloat64(weight)
    FROM calls
    WHERE $filters AND $tool AND $user AND $in_range AND $crashed
)
GROUP BY field, keyword
ORDER BY accepted + refused + crashed + other DESC, field, keyword
LIMIT {limit:UInt32}
