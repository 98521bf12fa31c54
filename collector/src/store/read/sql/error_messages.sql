-- Each key is the primary key of a group's latest call.
SELECT
    app, leftPad(lower(hex(asked)), 16, '0') AS id,
    any(error_message) AS message, any(other_attributes['toolwatch.exception.cause']) AS causes
FROM calls
ARRAY JOIN [error_group, error_group_v1] AS asked
WHERE (app, tool, time) IN
(
    SELECT key.1, key.2, fromUnixTimestamp64Nano(key.3, 'UTC')
    FROM (SELECT arrayJoin({keys:Array(Tuple(String, String, Int64))}) AS key)
) AND asked IN {groups:Array(UInt64)}
GROUP BY app, asked
