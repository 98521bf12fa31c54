-- Rows like those of calls_hourly, for exactly the range: whole days, whole hours, then the rest.
SELECT
    hour, app, environment, tool, release, device, language, client, outcome, validation, spends_budget, calls,
    latency_ms, latency_buckets, squared_weights, is_error_calls, non_text_calls, empty_calls, home_calls,
    away_calls, longest_deadline_ms, first_seen, last_seen
FROM calls_daily
WHERE $filters AND $tool AND hour >= {days_from:Int64} AND hour < {days_to:Int64}
UNION ALL
SELECT
    hour, app, environment, tool, release, device, language, client, outcome, validation, spends_budget, calls,
    latency_ms, latency_buckets, squared_weights, is_error_calls, non_text_calls, empty_calls, home_calls,
    away_calls, longest_deadline_ms, first_seen, last_seen
FROM calls_hourly
WHERE $filters AND $tool AND $whole_hours AND (hour < {days_from:Int64} OR hour >= {days_to:Int64})
UNION ALL
SELECT
    toStartOfInterval(toDateTime(time, 'UTC'), toIntervalSecond({grain:UInt32})) AS hour,
    app, environment, tool, release, device, language, client, outcome, validation, spends_budget,
    sum(weight) AS calls,
    quantilesBFloat16WeightedStateIf(0.5, 0.95, 0.99)(duration_ns / 1e6, toUInt64(round(weight * 100)), NOT frozen) AS latency_ms,
    sumResampleState(0, 27, 1)(if(frozen, 0., toFloat64(weight)), toUInt8(least(26, 5 * log10(greatest(duration_ns / 1e6, 0.7)) + 1.000001))) AS latency_buckets,
    sum(weight * weight) AS squared_weights,
    sumIf(weight, result_is_error) AS is_error_calls,
    sumIf(weight, result_non_text) AS non_text_calls,
    sumIf(weight, result_empty) AS empty_calls,
    sumIf(weight, registered_path != '' AND path = registered_path) AS home_calls,
    sumIf(weight, registered_path != '' AND path != '' AND path != registered_path) AS away_calls,
    max(deadline_ms) AS longest_deadline_ms,
    min(time) AS first_seen,
    max(time) AS last_seen
FROM calls
WHERE $filters AND $tool AND $edges
GROUP BY hour, app, environment, tool, release, device, language, client, outcome, validation, spends_budget, deadline_ms
