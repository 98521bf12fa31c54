SELECT status, time, nullIf(token, '') AS made_by
FROM error_statuses
WHERE app = {app:String} AND error_group = {error_group:UInt64}
ORDER BY time DESC, status DESC
LIMIT {limit:UInt32}
