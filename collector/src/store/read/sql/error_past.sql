-- What a change of status records about each of {groups}.
SELECT
    error_group,
    arrayMap(r -> r.2, arraySlice(arrayReverseSort(groupArrayIf((released, toString(release)), release != '')), 1, 100)) AS seen_in,
    toUnixTimestamp64Nano(maxIf(released, release != '')) AS newest_shipped,
    toUnixTimestamp64Nano(max(last)) AS seen_until
FROM (SELECT app, error_group, release, max(last_seen) AS last FROM ($group_history) GROUP BY app, error_group, release) AS failed
GLOBAL LEFT JOIN ($shipped) AS shipped USING (app, release)
GROUP BY error_group
