SELECT
    multiIf(user IN ({text:String}, {id:String}), 'user',
        session = {text:String} OR startsWith(lower(session), lower({id:String})), 'session', 'trace') AS kind,
    multiIf(kind = 'user', user, kind = 'session', session, lower(hex(trace_id))) AS id,
    maxIf(lower(hex(span_id)), kind = 'trace' AND hex(span_id) IN (upper({span:String}), upper({id:String}))) AS span,
    argMin(toString(of_app), time) AS app,
    max(time) AS last_seen
FROM
(
    SELECT app AS of_app, time, trace_id, span_id, session, user FROM calls WHERE $app AND ($match)
    UNION ALL
    SELECT app, time, trace_id, span_id, session, user FROM spans WHERE $app AND ($match)
)
GROUP BY kind, id
ORDER BY last_seen DESC
LIMIT {limit:UInt32}
