SELECT content
FROM source_maps
WHERE app = {app:String} AND release = {release:String} AND file = {file:String}
ORDER BY uploaded DESC
LIMIT 1
