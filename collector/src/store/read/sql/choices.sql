SELECT
    arraySlice(arrayReverseSort((n, t) -> t, groupArrayIf(name, kind = 1), groupArrayIf(since, kind = 1)), 1, 200) AS releases,
    arraySlice(arrayReverseSort((n, c) -> c, groupArrayIf(name, kind = 2), groupArrayIf(total, kind = 2)), 1, 200) AS languages,
    arrayReverseSort((n, c) -> c, groupArrayIf(name, kind = 3), groupArrayIf(total, kind = 3)) AS clients,
    toBool(countIf(kind = 1) > 200 OR countIf(kind = 2) > 200) AS truncated
FROM
(
    SELECT kind, [toString(release), toString(language), toString(client)][kind] AS name, min(first) AS since, sum(amount) AS total
    FROM
    (
        SELECT release, language, client, min(first_seen) AS first, sum(calls) AS amount, max($overlaps) AS in_range
        FROM calls_daily WHERE $app AND $environment GROUP BY release, language, client
        UNION ALL
        SELECT release, language, client, min(first_seen), toFloat64(sum(events)), true
        FROM tool_events_hourly WHERE $app AND $environment AND hour >= intDiv({from:Int64}, 1000000000) - 3600 AND $overlaps
        GROUP BY release, language, client
    )
    ARRAY JOIN [1, 2, 3] AS kind
    GROUP BY kind, name
    HAVING name != '' AND max(in_range)
)
