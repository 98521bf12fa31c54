SELECT release
FROM source_maps
WHERE app = {app:String}
GROUP BY release
ORDER BY max(uploaded) DESC
LIMIT 10
