-- True for a batch that has a row, and false for one that only withdrew its claims.
SELECT writer, batch, max(stored)
FROM
(
    SELECT DISTINCT writer, batch, true AS stored FROM calls WHERE batch IN ({batches})
    UNION ALL
    SELECT DISTINCT writer, batch, true FROM spans WHERE batch IN ({batches})
    UNION ALL
    SELECT DISTINCT writer, batch, false FROM seen WHERE second = 0 AND id = 0 AND batch IN ({batches})
)
GROUP BY writer, batch
