SELECT fingerprint, topK(10)(toString(path)) AS paths
FROM
(
    SELECT $fingerprint AS fingerprint, path
    FROM spans
    WHERE record = 'register' AND $app AND $tool AND $in_range AND path != ''
    ORDER BY time DESC
    LIMIT 2000
)
GROUP BY fingerprint
