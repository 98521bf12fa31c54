-- The days of each table's TTL, or 0 if it has none in the form that Toolwatch writes.
SELECT
    replaceRegexpOne(name, '_local$', ''),
    toUInt32OrZero(extract(engine_full, ' TTL toDateTime\\(\\w+\\) \\+ toIntervalDay\\((\\d+)\\)(?:, start \\+ .+)? SETTINGS '))
FROM system.tables
WHERE database = {database:String} AND engine LIKE '%MergeTree'
