SELECT
    app, environment, tool, window, signal,
    sum(amount) AS total, sum(sent) AS total_sent, sum(sample_rates) AS total_rates,
    uniqCombinedMerge(12)(visits) AS visit_count,
    arraySlice(arrayReverseSort(mapValues(sumMap(by_slot))), 1, 10) AS busiest,
    min(first_arrival) AS first, max(last_arrival) AS last
FROM signals
ARRAY JOIN arrayFilter(
    (number, from, to) -> toInt64(start) >= from AND toInt64(start) < to,
    {windows:Array(UInt8)}, {from:Array(Int64)}, {to:Array(Int64)}) AS window
ARRAY JOIN $signals AS signal
WHERE step = {step:UInt32} AND start >= {oldest:Int64} AND (signal IN {always:Array(UInt8)} OR NOT ($is_ignored)) AND $subjects
GROUP BY app, environment, tool, window, signal
