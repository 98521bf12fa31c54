SELECT name
FROM ($names)
WHERE in_range
ORDER BY spans DESC, since, name
LIMIT {limit:UInt32}
