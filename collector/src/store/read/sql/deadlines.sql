-- The deadline that most calls had in the range's last week. A rollup keeps only the longest of each hour.
SELECT app, tool, grouped_by, key, argMax(deadline_ms, (total, -deadline_ms)) AS usual
FROM
(
    SELECT app, tool, grouped_by, $key AS key, deadline_ms, sum(calls) AS total
    FROM
    (
        SELECT app, tool, $parts deadline_ms, sum(weight) AS calls
        FROM calls
        WHERE $filters AND $tool AND $user AND $in_range
            AND time >= least(fromUnixTimestamp64Nano({to:Int64}, 'UTC'), now64(9, 'UTC')) - INTERVAL 7 DAY
        GROUP BY ALL
    )
    ARRAY JOIN {groupings:Array(String)} AS grouped_by
    GROUP BY app, tool, grouped_by, key, deadline_ms
)
GROUP BY app, tool, grouped_by, key
ORDER BY sum(total) DESC
LIMIT {limit:UInt32}
