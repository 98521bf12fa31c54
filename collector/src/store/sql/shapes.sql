SELECT name, partition_key, columns
FROM system.tables
INNER JOIN
(
    SELECT table, groupArray(name) AS columns FROM system.columns WHERE database = currentDatabase() GROUP BY table
) AS listed ON listed.table = name
WHERE database = currentDatabase()
