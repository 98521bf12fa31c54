SELECT
    intDiv(toInt64(hour), {step:UInt32}) * {step:UInt32} AS second,
    sumResample(0, 9, 1)(calls, toInt8(outcome)) AS by_outcome,
    arrayMap(q -> if(isFinite(q), toFloat64(q), NULL), $percentiles) AS percentiles
FROM ($source_calls)
GROUP BY second
ORDER BY second
