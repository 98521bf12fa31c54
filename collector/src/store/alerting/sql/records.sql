-- The latest state of the incidents or silences that lasted into a range, and of those incidents' receipts.
SELECT kind, max(version) AS latest, argMax(record, version) AS json
FROM alert_records
WHERE parent GLOBAL IN
(
    SELECT id
    FROM alert_records
    WHERE kind = {kind:String} AND since <= {until:Int64}
        AND ({app:String} = '' OR app = {app:String})
        AND ({environment:String} = '' OR environment = {environment:String})
        AND ({tool:String} = '' OR tool = {tool:String})
    GROUP BY id
    HAVING max(until) = 0 OR max(until) >= {since:Int64}
    ORDER BY max(until) = 0 DESC, min(since) DESC
    LIMIT {limit:UInt64}
)
GROUP BY kind, id
