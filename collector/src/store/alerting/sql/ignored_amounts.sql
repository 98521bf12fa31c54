SELECT environment, release, tool, signal, sum(amount)
FROM signals
ARRAY JOIN $signals AS signal
WHERE step = 86400 AND app = {app:String} AND release IN {releases:Array(String)} AND $is_ignored
GROUP BY environment, release, tool, signal
