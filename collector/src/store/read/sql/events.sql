SELECT
    app, tool,
    sumIf(events, event IN ('registered', 'unmonitored')) AS registrations,
    sumIf(events, event = 'failed') AS failed_registrations,
    sumIf(events, event = 'unmonitored') AS unmonitored_registrations,
    sumIf(events, event = 'unlisted') AS unlisted_registrations,
    sumMapIf(map(toString(device), toUInt64(events)), event = 'late_success') AS late_successes,
    sumIf(events, event = 'late_read') AS late_reads,
    sumIf(events, event = 'late_failure') AS late_failures,
    toBool(argMaxIf(scoped, last_seen, event = 'registered')) AS is_scoped
FROM ($source_events)
GROUP BY app, tool
