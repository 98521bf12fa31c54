-- The range's whole days are chosen by their partitions, since reading `time` would be most of the work.
WITH
    toString(toYYYYMMDD(fromUnixTimestamp64Nano({from:Int64}, 'UTC'))) AS first_day,
    toString(toYYYYMMDD(fromUnixTimestamp64Nano({to:Int64}, 'UTC'))) AS last_day
SELECT toUInt64(round(sum(weight))) AS calls, count() AS stored
FROM
(
    SELECT weight FROM calls WHERE _partition_id > first_day AND _partition_id < last_day AND $selected
    UNION ALL
    SELECT weight FROM calls WHERE (_partition_id = first_day OR _partition_id = last_day) AND $in_range AND $selected
)
