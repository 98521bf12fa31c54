-- Which tools each release has registered or called lately. The row with no tool is the whole release.
SELECT
    app, environment, release, name,
    uniqCombinedMerge(12)(visits) AS visit_count,
    uniqCombinedMergeIf(12)(visits, NOT late) AS timely_visits,
    min(first_arrival) AS first, max(last_arrival) AS last
FROM signals
ARRAY JOIN [toString(tool), ''] AS name
WHERE step = 86400 AND start > {oldest:Int64} - 2 * 86400 AND release != '' AND $subjects
GROUP BY app, environment, release, name
ORDER BY name = '' DESC, visit_count DESC
LIMIT 20000 BY app
