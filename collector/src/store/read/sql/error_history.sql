-- Not bound to the range: when a group began matters most when that was long ago.
-- Releases are in the order of release, since an old one may well be the last to fail.
SELECT
    app, id, since, length(newest_first) AS release_count, newest_first[-1].2 AS oldest,
    arrayMap(r -> CAST((r.2, r.3), 'Tuple(release String, calls UInt64)'), arraySlice(newest_first, 1, {most:UInt32})) AS newest
FROM
(
    SELECT
        app, leftPad(lower(hex(error_group)), 16, '0') AS id, min(first) AS since,
        arrayReverseSort(groupArrayIf((released, toString(release), total), release != '')) AS newest_first
    FROM
    (
        SELECT app, error_group, release, toUInt64(round(sum(calls))) AS total, min(first_seen) AS first
        FROM ($group_history)
        GROUP BY app, error_group, release
    ) AS failed
    GLOBAL LEFT JOIN ($shipped) AS shipped USING (app, release)
    GROUP BY app, error_group
)
