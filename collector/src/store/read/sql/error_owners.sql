-- The apps that have had a group. An id of the first fingerprint also stands for the groups that its calls are in now.
SELECT app, any(toString(tool)) AS its_tool, arrayDistinct(arrayPushBack(groupUniqArray(100)(error_group), {error_group:UInt64})) AS groups
FROM problems_hourly
WHERE $app AND (error_group = {error_group:UInt64} OR error_group_v1 = {error_group:UInt64})
GROUP BY app
ORDER BY app
LIMIT 20
