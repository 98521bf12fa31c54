-- Steps are first summed between the windows' bounds, since each row then counts towards many windows and signals.
SELECT
    app, environment, tool, window, signal,
    sum(calls) AS total, sum(spans) AS total_sent, sum(rates) AS total_rates,
    uniqCombinedMerge(12)(sketch) AS visit_count,
    arraySlice(arrayReverseSort(mapValues(sumMap(slots))), 1, 10) AS busiest,
    min(earliest) AS first, max(newest) AS last
FROM
(
    SELECT
        app, environment, tool, result, spends_budget, bad_input, frozen, near_deadline, result_empty, $is_ignored AS is_ignored,
        roundDown(toInt64(start), arraySort(arrayConcat({from:Array(Int64)}, {to:Array(Int64)}))) AS bound,
        sum(amount) AS calls, sum(sent) AS spans, sum(sample_rates) AS rates,
        uniqCombinedMergeState(12)(visits) AS sketch, sumMap(by_slot) AS slots,
        min(first_arrival) AS earliest, max(last_arrival) AS newest
    FROM signals
    WHERE step = {step:UInt32} AND start >= {oldest:Int64} AND $subjects
    GROUP BY app, environment, tool, result, spends_budget, bad_input, frozen, near_deadline, result_empty, is_ignored, bound
)
ARRAY JOIN arrayFilter(
    (number, from, to) -> bound >= from AND bound < to, {windows:Array(UInt8)}, {from:Array(Int64)}, {to:Array(Int64)}) AS window
ARRAY JOIN $signals AS signal
WHERE signal IN {always:Array(UInt8)} OR NOT is_ignored
GROUP BY app, environment, tool, window, signal
