SELECT sipHash64(app, tool, fingerprint)
FROM
(
    SELECT
        app, tool,
        if(other_attributes['toolwatch.descriptor.fingerprint'] = '',
            lower(hex(cityHash64(other_attributes['toolwatch.descriptor']))),
            other_attributes['toolwatch.descriptor.fingerprint']) AS fingerprint
    FROM spans
    WHERE record = 'register'
    GROUP BY app, tool, fingerprint
    HAVING min({own})
)
