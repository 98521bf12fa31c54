SELECT file, argMax(bytes, uploaded) AS size, max(uploaded) AS time
FROM source_maps
WHERE app = {app:String} AND release = {release:String}
GROUP BY file
ORDER BY file
