SELECT time, toString(record) AS step, release, session AS visit, path, tool, $fingerprint AS fingerprint
FROM spans
WHERE app = {app:String} AND environment = {environment:String} AND record IN ('page', 'register', 'unregister') AND $in_range
ORDER BY time DESC
LIMIT 3000
UNION ALL
SELECT time, 'call', release, if(session = '', hex(span_id), session), '', '', ''
FROM calls
WHERE app = {app:String} AND environment = {environment:String} AND $in_range
ORDER BY time DESC
LIMIT 500
