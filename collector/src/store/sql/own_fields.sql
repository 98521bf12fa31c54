SELECT sipHash64(app, tool, field, arrayJoin(hours))
FROM
(
    SELECT
        app, tool,
        replaceRegexpAll(validation_pointer, '/[0-9]+\\b', '/*') AS field,
        groupUniqArray(toStartOfHour(toDateTime(time, 'UTC'))) AS hours
    FROM calls
    WHERE validation_pointer != ''
    GROUP BY app, tool, field
    HAVING min({own})
)
