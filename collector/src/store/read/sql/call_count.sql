SELECT toUInt64(round(sum(weight))) AS calls, count() AS stored
FROM calls
WHERE $selected
