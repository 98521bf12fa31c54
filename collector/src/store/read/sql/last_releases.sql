-- The releases that ran just before a moment, the latest first: one row a visit while single calls are at hand, and
-- one an hour before that. A visit counts for three calls at most.
WITH
    fromUnixTimestamp64Nano({before:Int64}, 'UTC') AS before,
    fromUnixTimestamp64Nano({after:Int64}, 'UTC') AS after,
    if({has_calls:Bool}, toStartOfHour(toDateTime(before)) - 3600, toDateTime(before)) AS single_from
SELECT release, calls
FROM
(
    SELECT release, least(3., toFloat64(count())) AS calls, max(time) AS last
    FROM calls
    WHERE app = {app:String} AND environment = {environment:String} AND time >= single_from AND time >= after AND time < before
    GROUP BY release, if(session = '', hex(span_id), session)
    UNION ALL
    SELECT release, sum(calls), max(last_seen)
    FROM calls_hourly
    WHERE app = {app:String} AND environment = {environment:String} AND hour < single_from AND hour > after - 3600
        AND last_seen >= after AND first_seen < before
    GROUP BY release, hour
)
WHERE release != ''
ORDER BY last DESC
LIMIT 200
