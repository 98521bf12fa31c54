-- A row for each visit with a call that is sought, and one for each app's calls that have no session.
SELECT
    app, environment, session,
    toFloat64(if(min(visit_weight) = 0 OR count() > $longest OR max(visit_weight = 1 AND has({sampled_by_call:Array(String)}, release)), 0, max(visit_weight))) AS stands_for,
    sumIf(toFloat64(weight), $sought) AS sought,
    groupArrayIf($longest)((
        toUnixTimestamp64Nano(time), toString(tool), toString(outcome), result_empty, $error_group,
        toString(release), toString(device), toString(client), toString(language), toBool($in_scope), toBool($sought)
    ), session != '') AS steps
FROM $calls
WHERE $near AND $drawn AND $shortlisted
GROUP BY app, environment, session
HAVING sought > 0
