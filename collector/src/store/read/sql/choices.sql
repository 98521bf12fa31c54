SELECT
    arraySlice(arrayReverseSort((n, t) -> t, groupArrayIf(name, kind = 1), groupArrayIf(since, kind = 1)), 1, 200) AS releases,
    arraySlice(arrayReverseSort((n, c) -> c, groupArrayIf(name, kind = 2), groupArrayIf(total, kind = 2)), 1, 200) AS languages,
    arrayReverseSort((n, c) -> c, groupArrayIf(name, kind = 3), groupArrayIf(total, kind = 3)) AS clients,
    toBool(countIf(kind = 1) > 200 OR countIf(kind = 2) > 200) AS truncated
FROM
(
    SELECT kind, [toString(release), toString(language), toString(client)][kind] AS name, min(first_seen) AS since, sum(amount) AS total
    FROM
    (
        SELECT release, language, client, first_seen, last_seen, toFloat64(calls) AS amount FROM calls_daily WHERE $app AND $environment
        UNION ALL
        SELECT release, language, client, first_seen, last_seen, toFloat64(events) FROM tool_events_hourly WHERE $app AND $environment
    )
    ARRAY JOIN [1, 2, 3] AS kind
    GROUP BY kind, name
    HAVING name != ''
        AND max(last_seen >= fromUnixTimestamp64Nano({from:Int64}, 'UTC') AND first_seen < fromUnixTimestamp64Nano({to:Int64}, 'UTC'))
)
