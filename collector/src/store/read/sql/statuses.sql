-- The latest change of each group's status, or of each among {groups} if there are any.
SELECT
    app, error_group, latest.1 AS tool, latest.2 AS chosen, latest.3 AS chosen_by, latest.4 AS chosen_at,
    latest.5 AS known_in, latest.6 AS newest_known, latest.7 AS known_until
FROM
(
    SELECT
        app, error_group,
        argMax((toString(tool), toString(status), token, time, seen_in, newest_shipped, seen_until), (time, status)) AS latest
    FROM error_statuses
    WHERE $app AND (empty({groups:Array(UInt64)}) OR error_group IN {groups:Array(UInt64)})
    GROUP BY app, error_group
)
