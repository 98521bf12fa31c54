-- Not bound to the range: when a group began matters most when that was long ago.
SELECT app, leftPad(lower(hex(error_group)), 16, '0') AS id, release, toUInt64(round(sum(calls))) AS total, min(first_seen) AS since
FROM problems_hourly
WHERE $filters AND $tool AND error_group IN {groups:Array(UInt64)}
GROUP BY app, error_group, release
ORDER BY since
