-- Apps take places in turn. Within an app, so do the tools with most calls and those with most failures.
SELECT app, environment, tool, total, failures
FROM
(
    SELECT app, environment, tool, sum(calls) AS total, sumIf(calls, spends_budget) AS failures
    FROM ($source_calls)
    GROUP BY app, environment, tool
)
ORDER BY
    least(
        row_number() OVER (PARTITION BY app ORDER BY total DESC, environment, tool),
        row_number() OVER (PARTITION BY app ORDER BY failures DESC, total DESC, environment, tool)),
    app, environment, tool
LIMIT {limit:UInt32}
