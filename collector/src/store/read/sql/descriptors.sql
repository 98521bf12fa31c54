-- The smallest come first, so that huge ones are what a cut leaves out.
SELECT *
FROM
(
    SELECT app, tool, fingerprint, first AS since, last AS until, releases, releases_truncated, descriptor
    FROM
    (
        SELECT
            app, tool, fingerprint, min(first_seen) AS first, max(last_seen) AS last,
            arraySort(groupUniqArray(100)(toString(release))) AS releases,
            toBool(uniqUpTo(100)(release) > 100) AS releases_truncated
        FROM tool_events_hourly
        WHERE $filters AND $tool AND fingerprint != '' AND first_seen < fromUnixTimestamp64Nano({to:Int64}, 'UTC')
        GROUP BY app, tool, fingerprint
    ) AS seen
    GLOBAL ANY INNER JOIN
    (
        SELECT app, tool, fingerprint, descriptor FROM descriptors WHERE $app AND $tool
    ) AS texts USING (app, tool, fingerprint)
    ORDER BY app, tool, toStartOfHour(last) DESC, first DESC
    LIMIT {versions:UInt32} BY app, tool
)
ORDER BY length(descriptor)
LIMIT {limit:UInt32}
