-- A visit with no call shows too, by the spans of its page.
SELECT
    session, app, min(time) AS first_seen, max(time) AS last_seen,
    argMax(toString(environment), time) AS last_environment, argMax(toString(release), time) AS last_release,
    argMax(device, time) AS last_device, argMax(toString(client), time) AS last_client,
    countIf(is_call) AS calls, countIf(failed) AS failures
FROM
(
    SELECT session, app, time, environment, release, device, client, true AS is_call, spends_budget AS failed
    FROM calls
    WHERE session != '' AND $filters AND $tool AND $user AND $in_range
    UNION ALL
    SELECT session, app, time, environment, release, device, client, false, false
    FROM spans
    WHERE session != '' AND $filters AND $tool AND $user AND $in_range
)
GROUP BY session, app
ORDER BY last_seen DESC, session, app
LIMIT {limit:UInt32}
