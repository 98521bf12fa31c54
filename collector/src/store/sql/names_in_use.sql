-- The values in the rollups' keys that are in use: of the last day, or of several days in the last month.
-- Those of most days come first, and then the oldest, so that a flood of new ones comes last.
SELECT app, entry.1 AS kind, entry.2 AS name
FROM
(
    SELECT app, hour, first_seen, arrayJoin([
        ('tool', toString(tool)), ('release', toString(release)), ('environment', toString(environment)),
        ('language', toString(language))]) AS entry
    FROM calls_daily
    WHERE hour > now() - INTERVAL 30 DAY
    UNION ALL
    SELECT app, hour, first_seen, arrayJoin([
        ('tool', toString(tool)), ('release', toString(release)), ('environment', toString(environment)),
        ('other_attributes', toString(fingerprint))]) AS entry
    FROM tool_events_hourly
    WHERE hour > now() - INTERVAL 30 DAY
    UNION ALL
    SELECT app, hour, first_seen, arrayJoin([
        ('error_type', toString(error_type)), ('validation_pointer', toString(field)),
        ('validation_keyword', toString(keyword)), ('error_group', toString(error_group)),
        ('error_group_v1', toString(error_group_v1))]) AS entry
    FROM problems_hourly
    WHERE hour > now() - INTERVAL 30 DAY
)
GROUP BY app, kind, name
HAVING uniq(toDate(hour)) > 1 OR max(hour) >= toStartOfDay(now() - INTERVAL 1 DAY, 'UTC')
ORDER BY uniq(toDate(hour)) DESC, min(first_seen)
LIMIT {most:UInt32} BY app, kind
LIMIT 500000
