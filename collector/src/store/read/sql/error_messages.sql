-- Each key is the primary key of a group's latest call.
SELECT app, leftPad(lower(hex(error_group)), 16, '0') AS id, any(error_message) AS message
FROM calls
WHERE (app, tool, time) IN
(
    SELECT key.1, key.2, fromUnixTimestamp64Nano(key.3, 'UTC')
    FROM (SELECT arrayJoin({keys:Array(Tuple(String, String, Int64))}) AS key)
) AND error_group IN {groups:Array(UInt64)}
GROUP BY app, error_group
