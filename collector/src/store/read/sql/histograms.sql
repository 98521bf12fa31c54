SELECT app, tool, if(empty({releases:Array(String)}), '', toString(release)) AS key, sumResampleMerge(0, 27, 1)(latency_buckets) AS buckets
FROM ($source_calls)
WHERE empty({releases:Array(String)}) OR has({releases:Array(String)}, release)
GROUP BY app, tool, key
LIMIT 10000
