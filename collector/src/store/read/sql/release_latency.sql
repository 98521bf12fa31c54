SELECT
    app, environment, release, tool,
    arrayMap(q -> if(isFinite(q), toFloat64(q), NULL), quantilesBFloat16WeightedMerge(0.5, 0.95, 0.99)(latency_ms)) AS percentiles,
    sumResampleMerge(0, 27, 1)(latency_buckets) AS buckets
FROM ($source_calls)
WHERE $chosen
GROUP BY app, environment, release, tool
