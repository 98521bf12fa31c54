-- The hours of tools in which a rollup falls short of the stored rows by about what one batch brought.
SELECT sipHash64(app, tool, hour)
FROM
(
    SELECT app, tool, hour, -toFloat64({count}) AS short, 0. AS own FROM {rollup} WHERE {in_rollup}
    UNION ALL
    SELECT app, tool, hour, toFloat64({count}), 0. FROM ({all})
    UNION ALL
    SELECT app, tool, hour, 0., toFloat64({count}) FROM ({own})
)
GROUP BY app, tool, hour
HAVING sum(own) > 0 AND sum(short) > 0.99 * sum(own)
