SELECT
    app, environment, release, tool, sign, version, late_on,
    least(max(seen), fromUnixTimestamp64Nano({to:Int64}, 'UTC')) AS until, sum(amount) AS spans
FROM
(
    SELECT
        app, environment, release, tool, 'descriptor' AS sign, toString(fingerprint) AS version,
        CAST(NULL, 'Nullable(String)') AS late_on, toDateTime64(last_seen, 9, 'UTC') AS seen, 0. AS amount
    FROM tool_events_hourly
    WHERE $filters AND $tool AND fingerprint != ''
        AND hour >= intDiv({from:Int64}, 1000000000) - 86400 AND first_seen < fromUnixTimestamp64Nano({to:Int64}, 'UTC')
    UNION ALL
    SELECT app, environment, release, tool, event, '', if(event = 'late_success', toString(device), NULL), last_seen, toFloat64(events)
    FROM ($source_events)
    WHERE event IN ('registered', 'unmonitored', 'unlisted', 'late_success')
    UNION ALL
    SELECT app, environment, release, tool, found, '', NULL, last_seen, toFloat64(if(found = 'called', $received, 0))
    FROM ($source_calls)
    ARRAY JOIN arrayFilter((name, holds) -> holds, ['called', 'is_error', 'non_text', 'accepted_invalid', 'failed_away'], [
        true,
        device = 'glasses' AND is_error_calls > 0,
        device = 'glasses' AND non_text_calls > 0,
        outcome = 'ok' AND validation = 'failed',
        outcome IN ('thrown', 'returned_error', 'deadline_missed', 'handled') AND away_calls > 0]) AS found
)
GROUP BY app, environment, release, tool, sign, version, late_on
ORDER BY row_number() OVER (PARTITION BY app ORDER BY until DESC)
LIMIT {limit:UInt32}
