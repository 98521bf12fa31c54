-- The query is narrowed to some releases, each named by its app, environment and name.
SELECT
    app, environment, release, tool, signal, sum(amount) AS total, sum(squared) AS total_squared
FROM
(
    SELECT app, environment, release, tool, calls AS amount, squared_weights AS squared,
        toString(outcome) AS result, spends_budget, validation = 'failed' AS bad_input
    FROM ($source_calls)
    WHERE $chosen
    UNION ALL
    SELECT app, environment, release, tool, toFloat64(events), toFloat64(events), if(event = 'failed', 'refused', 'registered'), false, false
    FROM ($source_events)
    WHERE $chosen AND event IN ('registered', 'failed', 'unmonitored')
)
ARRAY JOIN $signals AS signal
GROUP BY app, environment, release, tool, signal
