SELECT
    app, environment, release, tool, signal,
    sum(amount) AS covered,
    sumIf(amount, NOT late) AS timely,
    uniqCombinedMerge(12)(visits) AS visit_count,
    arraySlice(arrayReverseSort(mapValues(sumMap(by_slot))), 1, 10) AS busiest,
    arraySlice(arrayReverseSort(mapValues(maxMap(slowest_ms_by_slot))), 1, 10) AS slowest_ms
FROM signals
ARRAY JOIN $signals AS signal
WHERE step = 86400 AND start >= intDiv({from:Int64}, 1000000000) - 86400 AND $chosen AND $tool
GROUP BY app, environment, release, tool, signal
