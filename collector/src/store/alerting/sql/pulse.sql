-- One small answer that says who is alive, and whether anything else is worth reading.
SELECT
    toUnixTimestamp64Milli(now64(3)) AS now,
    assumeNotNull((SELECT toUInt64(sum(sent)) FROM signals WHERE step = 300 AND start > now() - 900)) AS traffic,
    assumeNotNull((SELECT cityHash64(count(), max(written)) FROM alert_records)) AS records,
    assumeNotNull((SELECT count() FROM error_statuses)) AS statuses,
    groupArray((id, member_since, last_beat, last_report)) AS collectors
FROM
(
    SELECT
        id, toUnixTimestamp64Milli(argMax(joined, beat)) AS member_since,
        toUnixTimestamp64Milli(max(beat)) AS last_beat, argMax(report, beat) AS last_report
    FROM heartbeats
    GROUP BY id
)
