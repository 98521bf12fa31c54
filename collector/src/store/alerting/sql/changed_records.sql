SELECT kind, max(version) AS latest, argMax(record, version) AS json
FROM alert_records
WHERE written >= fromUnixTimestamp64Milli({since:Int64})
GROUP BY kind, id
