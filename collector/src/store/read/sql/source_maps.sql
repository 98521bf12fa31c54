SELECT file, argMax(bytes, uploaded) AS size, max(uploaded) AS time, nullIf(argMax(token, uploaded), '') AS uploaded_by
FROM source_maps
WHERE app = {app:String} AND release = {release:String}
GROUP BY file
ORDER BY file
