SELECT id
FROM seen
WHERE second IN ({seconds})
    AND id IN (SELECT reinterpretAsUInt64(substring(base64Decode('{ids}'), number * 8 + 1, 8)) FROM numbers({count}))
